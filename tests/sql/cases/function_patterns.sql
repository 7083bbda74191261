-- LIKE and regular expressions. A row that fails is masked here and asked for alone below.
SELECT id, s LIKE 'a%', s LIKE '%c', s LIKE '%bc%', s LIKE '_', s LIKE '%', s LIKE '', s LIKE '%a_c%a%',
  s LIKE '日_語_%ト', s LIKE '%_', s LIKE '%o__d', s LIKE '%\\%\\_%', s LIKE '%!%%' ESCAPE '!',
  s LIKE concat('%', t, '%'), s NOT LIKE '%ll%or%', s LIKE '%__%__%', s LIKE 'abc%abcabcabc', i LIKE '1%',
  s LIKE NULL, s ILIKE '%CAFÉ%', ilike(t, 'a'), like(s, t) FROM edge;
--= int | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean
--| 0 | false | false | false | false | true | true | false | false | false | false | false | false | true | true | false | false | false | NULL | false | false | true
--| 1 | true | false | false | true | true | false | false | false | true | false | false | false | false | true | false | false | true | NULL | false | true | false
--| 10 | true | true | true | false | true | false | true | false | true | false | false | false | true | true | true | false | true | NULL | false | false | false
--| 11 | false | false | false | false | true | false | false | false | true | false | false | false | true | true | true | false | false | NULL | false | false | false
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | false | NULL
--| 3 | false | false | false | false | true | false | false | false | true | true | false | false | true | false | true | false | false | NULL | false | false | false
--| 4 | false | false | false | false | true | false | false | false | true | false | false | false | true | true | true | false | false | NULL | false | false | false
--| 5 | false | false | false | false | true | false | false | false | true | false | false | false | true | true | true | false | false | NULL | true | false | false
--| 6 | true | true | false | false | true | false | false | false | true | false | false | false | true | true | true | false | false | NULL | false | false | false
--| 7 | false | false | false | false | true | false | false | false | true | false | true | true | true | true | true | false | false | NULL | false | false | true
--| 8 | false | false | false | false | true | false | false | false | true | false | false | false | NULL | true | true | false | true | NULL | false | NULL | NULL
--| 9 | false | false | false | false | true | false | false | true | true | false | false | false | true | true | true | false | false | NULL | false | false | false
SELECT id, s RLIKE '^a.*c$', s RLIKE t, regexp(s, '\\d+'), regexp_like(s, '(?i)hello'), s RLIKE '\\p{Lu}{2}',
  s RLIKE '(abc)\\1', s RLIKE '^(?!a)\\w+$', s RLIKE '', s RLIKE '\\u00e9' FROM edge;
--= int | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean | boolean
--| 0 | false | true | false | false | false | false | false | true | false
--| 1 | false | false | false | false | false | false | false | true | false
--| 10 | true | true | false | false | false | true | false | true | false
--| 11 | false | true | false | false | false | false | true | true | false
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | false | true | false | true | false | false | false | true | false
--| 4 | false | true | false | false | false | false | false | true | false
--| 5 | false | true | false | false | true | false | false | true | true
--| 6 | true | true | false | false | false | false | false | true | false
--| 7 | false | true | true | false | false | false | false | true | false
--| 8 | false | NULL | false | false | true | false | false | true | false
--| 9 | false | true | false | false | false | false | false | true | false
SELECT id, regexp_extract(s, '(\\w+) (\\w+)', 2), regexp_extract(s, '(x)|(a)'),
  if(id IN (1, 5, 6, 8, 10), NULL, regexp_extract(s, 'a', 1)), regexp_extract_all(s, '(\\w)\\w'),
  regexp_extract_all(day, '0*', 0), regexp_count(s, '[a-c]'), regexp_substr(s, '[A-Z]\\w+'),
  regexp_replace(s, '(a)(b)?', '$2<$1>\\$'), regexp_replace(s, 'x*$', '-'), regexp_replace(s, '\\s+', t),
  if(id IN (1, 5, 6, 8, 10), NULL, regexp_replace(s, 'a', '$3')) FROM edge;
--= int | string | string | string | array<string> | array<string> | int | string | string | string | string | string
--| 0 | '' | '' | '' | [] | [, 0, , 0, , 0, , , , , ] | 0 | NULL | '' | - | '' | ''
--| 1 | '' | '' | NULL | [] | [, 0, , 0, , , , , ] | 1 | NULL | <a>$ | a- | a | NULL
--| 10 | '' | '' | NULL | [a, c, b, a] | [, , , 0, , , , 0, , 0, ] | 9 | NULL | b<a>$cb<a>$cb<a>$c | abcabcabc- | abcabcabc | NULL
--| 11 | '' | x | '' | [x, h, x] | [, 0, , 0, , 0, , , , , , , 0, , , 0, , , 0, , 0, , , , 0, ] | 0 | NULL | xxhixx | xxhi-- | xxhixx | xxhixx
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | World | '' | '' | [H, l, W, r] | [, 0, , 0, ] | 0 | Hello | Hello World | Hello World- | HellooWorld | Hello World
--| 4 | '' | '' | '' | [t, w, r] | [, 0, , , , 0, , , , , ] | 0 | NULL | \x20two  words\x20 | \x20two  words - | \x20two words\x20 | \x20two  words\x20
--| 5 | caf | '' | NULL | [n, v, c, C, L] | [, , , , , , , , , , , , , , , , , , , , , , , , , , , , , ] | 3 | COLE | n<a>$ïve c<a>$fé ÉCOLE | naïve café ÉCOLE- | naïveécafééÉCOLE | NULL
--| 6 | '' | '' | NULL | [] | [, 0, , 0, , 0, , , , , , , 0, , , 0, , , 0, , ] | 3 | NULL | <a>$,b,,c | a,b,,c- | a,b,,c | NULL
--| 7 | '' | x | '' | [1, _] | [, 0, , , , 0, , , , , , 0, , , , 0, , 00, ] | 0 | NULL | 100%_x | 100%_-- | 100%_x | 100%_x
--| 8 | '' | '' | NULL | [s, r] | [, 0, , 0, , 0, , , , , , , 0, , , 0, , , 0, , , , , , , , , , , , , , ] | 1 | NULL | str<a>$ße ΟΔΟΣ İ | straße ΟΔΟΣ İ- | NULL | NULL
--| 9 | '' | '' | '' | [] | [, 00, , , , 0, , , , , ] | 0 | NULL | 日本語😀テキスト | 日本語😀テキスト- | 日本語😀テキスト | 日本語😀テキスト
SELECT id, split(s, ','), split(s, t), split(s, '[ ,]', n), split(s, ''), split(s, '', 3),
  split(day, '(?=-)'), split(s, 'x') FROM edge;
--= int | array<string> | array<string> | array<string> | array<string> | array<string> | array<string> | array<string>
--| 0 | [] | [] | [] | [] | [] | [2020, -01, -31] | []
--| 1 | [a] | [a] | [a] | [a] | [a] | [2020, -1, -5] | [a]
--| 10 | [abcabcabc] | [a, a, a, ] | [abcabcabc] | [a, b, c, a, b, c, a, b, c] | [a, b, cabcabc] | [15/06/2020] | [abcabcabc]
--| 11 | [xxhixx] | [, , hi, , ] | [xxhixx] | [x, x, h, i, x, x] | [x, x, hixx] | [2020, -06, -15 10:20:30+05:30] | [, , hi, , ]
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | [Hello World] | [Hell,  W, rld] | [Hello, World] | [H, e, l, l, o,  , W, o, r, l, d] | [H, e, llo World] | [2020] | [Hello World]
--| 4 | [ two  words ] | [, two, , words, ] | [, two,  words ] | [ , t, w, o,  ,  , w, o, r, d, s,  ] | [ , t, wo  words ] | [2021, -02, -29] | [ two  words ]
--| 5 | [naïve café ÉCOLE] | [naïve caf,  ÉCOLE] | [naïve, café, ÉCOLE] | [n, a, ï, v, e,  , c, a, f, é,  , É, C, O, L, E] | [n, a, ïve café ÉCOLE] | [ 1999, -12, -31 23:59:59.9999999 ] | [naïve café ÉCOLE]
--| 6 | [a, b, , c] | [a, b, , c] | NULL | [a, ,, b, ,, ,, c] | [a, ,, b,,c] | [2020, -06, -15T10:20:30Z] | [a,b,,c]
--| 7 | [100%_x] | [100, _x] | [100%_x] | [1, 0, 0, %, _, x] | [1, 0, 0%_x] | [2021, -03, -14 02:30:00] | [100%_, ]
--| 8 | [straße ΟΔΟΣ İ] | NULL | [straße, ΟΔΟΣ İ] | [s, t, r, a, ß, e,  , Ο, Δ, Ο, Σ,  , İ] | [s, t, raße ΟΔΟΣ İ] | [2020, -06, -15 10:20:30 Europe/Paris] | [straße ΟΔΟΣ İ]
--| 9 | [日本語😀テキスト] | [日本語, テキスト] | [日本語😀テキスト] | [日, 本, 語, 😀, テ, キ, ス, ト] | [日, 本, 語😀テキスト] | [-0044, -03, -15] | [日本語😀テキスト]
-- Errors.
SELECT s LIKE 'a\\b' FROM edge WHERE id = 11;
--! INVALID_FORMAT.ESC_IN_THE_MIDDLE
SELECT s RLIKE '(' FROM edge WHERE id = 11;
--! INVALID_PARAMETER_VALUE.PATTERN
SELECT regexp_extract(s, 'a', 1) FROM edge WHERE id = 10;
--! INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX
SELECT regexp_replace(s, 'a', '$3') FROM edge WHERE id = 10;
--! INVALID_REGEXP_REPLACE
