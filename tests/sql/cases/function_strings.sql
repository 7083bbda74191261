-- String functions. A row that fails is masked here and asked for alone below.
SELECT id, length(s), len(bin), char_length(i), character_length(t), octet_length(s), bit_length(s),
  upper(s), ucase(num), lower(s), lcase(day), initcap(s), initcap(upper(num)) FROM edge;
--= int | int | int | int | int | int | int | string | string | string | string | string | string
--| 0 | 0 | 0 | 1 | 0 | 0 | 0 | '' | 0 | '' | 2020-01-31 | '' | 0
--| 1 | 1 | 1 | 1 | 1 | 1 | 8 | A | \x2012\x20 | a | 2020-1-5 | A | \x2012\x20
--| 10 | 9 | NULL | 6 | 2 | 9 | 72 | ABCABCABC | .5 | abcabcabc | 15/06/2020 | Abcabcabc | .5
--| 11 | 6 | 3 | 3 | 1 | 6 | 48 | XXHIXX | TRUE | xxhixx | 2020-06-15 10:20:30+05:30 | Xxhixx | True
--| 2 | NULL | NULL | NULL | 1 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | 11 | 3 | 2 | 1 | 11 | 88 | HELLO WORLD | -1.5 | hello world | 2020 | Hello World | -1.5
--| 4 | 12 | 2 | 10 | 1 | 12 | 96 | \x20TWO  WORDS\x20 | 1E3 | \x20two  words\x20 | 2021-02-29 | \x20Two  Words\x20 | 1e3
--| 5 | 16 | 1 | 11 | 1 | 19 | 152 | NAÏVE CAFÉ ÉCOLE | ABC | naïve café école | \x201999-12-31 23:59:59.9999999\x20 | Naïve Café École | Abc
--| 6 | 6 | 5 | 2 | 1 | 6 | 48 | A,B,,C | '' | a,b,,c | 2020-06-15t10:20:30z | A,b,,c | ''
--| 7 | 6 | 2 | 3 | 1 | 6 | 48 | 100%_X | 2147483648 | 100%_x | 2021-03-14 02:30:00 | 100%_x | 2147483648
--| 8 | 13 | 1 | 4 | NULL | 19 | 152 | STRASSE ΟΔΟΣ İ | NAN | straße οδος i̇ | 2020-06-15 10:20:30 europe/paris | Straße Οδος İ | Nan
--| 9 | 8 | 3 | 1 | 1 | 25 | 200 | 日本語😀テキスト | +7 | 日本語😀テキスト | -0044-03-15 | 日本語😀テキスト | +7
SELECT initcap('ǆa ßa ﬁn o''neil a-b'), lower('ΑΣ ΑΣ. Σ ΑΣΑ'), upper('ŉ ǰ ᾳ');
--= string | string | string
--| ǅa Ssa Fin O'neil A-b | ας ας. σ ασα | ʼN J̌ ΑΙ
SELECT id, substring(s, n), substring(s, n, 3), substr(s, 2, n), substring(s, -20, 14),
  substring(s FROM 2 FOR 2), substring(day, n, 4), hex(substring(bin, 2, 1)), substring(s, i, i), left(s, n),
  right(s, n), hex(left(bin, 1)), substring(i, 1, 2) FROM edge;
--= int | string | string | string | string | string | string | string | string | string | string | string | string
--| 0 | '' | '' | '' | '' | '' | 2020 | '' | '' | '' | '' | '' | 0
--| 1 | a | a | '' | '' | '' | 2020 | '' | a | a | a | 61 | 1
--| 10 | abcabc | abc | bcab | abc | bc | 06/2 | NULL | '' | abca | cabc | NULL | 10
--| 11 | '' | '' | xhixx | '' | xh | 5 10 | 79 | '' | xxhixx | xxhixx | 78 | -3
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | d | d | '' | Hello | el | 0 | 62 | '' | '' | '' | 61 | -1
--| 4 | wo  words\x20 | wo\x20 | two | \x20two \x20 | tw | 21-0 | A9 | '' | \x20tw | ds\x20 | C3 | 21
--| 5 | LE | LE | '' | naïve café | aï | 9\x20 | '' | '' | '' | '' | 30 | -2
--| 6 | NULL | NULL | NULL | '' | ,b | NULL | 70 | '' | NULL | NULL | 53 | 42
--| 7 | _x | _x | 00%_x | '' | 00 | -03- | 20 | '' | 100%_ | 00%_x | 20 | -1
--| 8 | traße ΟΔΟΣ İ | tra | tr | straße\x20 | tr | 020- | '' | '' | st | \x20İ | 62 | 12
--| 9 | 本語😀テキスト | 本語😀 | '' | 日本 | 本語 | 4-03 | 62 | スト | '' | '' | 61 | 7
SELECT id, trim(s), ltrim(s), rtrim(s), btrim(s, t), trim(BOTH 'xa' FROM s), trim(LEADING t FROM s),
  trim(TRAILING 'トx' FROM s), ltrim('x', s), trim(t, s), btrim(s) FROM edge;
--= int | string | string | string | string | string | string | string | string | string | string
--| 0 | '' | '' | '' | '' | '' | '' | '' | '' | '' | ''
--| 1 | a | a | a | a | '' | a | a | a | a | a
--| 10 | abcabcabc | abcabcabc | abcabcabc | abcabca | bcabcabc | abcabcabc | abcabcabc | abcabcabc | abcabca | abcabcabc
--| 11 | xxhixx | xxhixx | xxhixx | hi | hi | hixx | xxhi | hixx | hi | xxhixx
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | Hello World | Hello World | Hello World | Hello World | Hello World | Hello World | Hello World | Hello World | Hello World | Hello World
--| 4 | two  words | two  words\x20 | \x20two  words | two  words | \x20two  words\x20 | two  words\x20 | \x20two  words\x20 | \x20two  words\x20 | two  words | two  words
--| 5 | naïve café ÉCOLE | naïve café ÉCOLE | naïve café ÉCOLE | naïve café ÉCOLE | naïve café ÉCOLE | naïve café ÉCOLE | naïve café ÉCOLE | naïve café ÉCOLE | naïve café ÉCOLE | naïve café ÉCOLE
--| 6 | a,b,,c | a,b,,c | a,b,,c | a,b,,c | ,b,,c | a,b,,c | a,b,,c | a,b,,c | a,b,,c | a,b,,c
--| 7 | 100%_x | 100%_x | 100%_x | 100%_x | 100%_ | 100%_x | 100%_ | 100%_x | 100%_x | 100%_x
--| 8 | straße ΟΔΟΣ İ | straße ΟΔΟΣ İ | straße ΟΔΟΣ İ | NULL | straße ΟΔΟΣ İ | NULL | straße ΟΔΟΣ İ | straße ΟΔΟΣ İ | NULL | straße ΟΔΟΣ İ
--| 9 | 日本語😀テキスト | 日本語😀テキスト | 日本語😀テキスト | 日本語😀テキスト | 日本語😀テキスト | 日本語😀テキスト | 日本語😀テキス | 日本語😀テキスト | 日本語😀テキスト | 日本語😀テキスト
SELECT id, lpad(s, 8, t), rpad(s, n, 'é.'), lpad(t, n), rpad(s, 14, 'abc'), lpad(i, 5, '0'), repeat(t, n),
  space(n), reverse(s), overlay(s, t, n), overlay(s, 'Z', 2, n) FROM edge;
--= int | string | string | string | string | string | string | string | string | string | string
--| 0 | '' | '' | '' | abcabcabcabcab | 00000 | '' | '' | '' | '' | Z
--| 1 | AAAAAAAa | a | A | aabcabcabcabca | 00001 | A | \x20 | a | A | aZ
--| 10 | abcabcab | abca | \x20 bc | abcabcabcabcab | 10000 | bcbcbcbc | \x20  \x20 | cbacbacba | abcbccabc | aZcabc
--| 11 | xxxxhixx | xxhixxé.é. | \x20        x | xxhixxabcabcab | 00-35 | xxxxxxxxxx | \x20        \x20 | xxihxx | xxhixxx | xZ
--| 2 | NULL | NULL | \x20x | NULL | NULL | xx | \x20\x20 | NULL | NULL | NULL
--| 3 | Hello Wo | '' | '' | Hello Worldabc | 000-1 | '' | '' | dlroW olleH | oHello World | HZllo World
--| 4 | \x20two  wo | \x20tw | \x20 \x20 | \x20two  words ab | 21474 | \x20 \x20 | \x20 \x20 | \x20sdrow  owt\x20 | \x20t o  words\x20 | \x20Z  words\x20
--| 5 | naïve ca | '' | '' | naïve café ÉCO | -2147 | '' | '' | ELOCÉ éfac evïan | éE | nZïve café ÉCOLE
--| 6 | ,,a,b,,c | NULL | NULL | a,b,,cabcabcab | 00042 | NULL | NULL | c,,b,a | NULL | NULL
--| 7 | %%100%_x | 100%_ | \x20   % | 100%_xabcabcab | 00-17 | %%%%% | \x20   \x20 | x_%001 | 100%%x | 1Z
--| 8 | NULL | st | NULL | straße ΟΔΟΣ İa | 01250 | NULL | \x20\x20 | İ ΣΟΔΟ eßarts | NULL | sZaße ΟΔΟΣ İ
--| 9 | 日本語😀テキスト | '' | '' | 日本語😀テキストabcabc | 00007 | '' | '' | トスキテ😀語本日 | 😀語😀テキスト | 日Z語😀テキスト
SELECT id, concat(s, t), s || i || dt, concat(bin, bin), concat(bin, s), concat(s, NULL),
  concat_ws(t, s, NULL, i), concat_ws('-', words, t, words) FROM edge;
--= int | string | string | binary | string | string | string | string
--| 0 | '' | 01970-01-01 | '' | '' | NULL | 0 | --
--| 1 | aA | a12020-02-29 | aa | aa | NULL | aA1 | b-A-A-b-A
--| 10 | abcabcabcbc | abcabcabc1000002021-03-14 | NULL | NULL | NULL | abcabcabcbc100000 | bc-b-bc-bc-b
--| 11 | xxhixxx | xxhixx-352050-07-04 | xyzxyz | xyzxxhixx | NULL | xxhixxx-35 | y-x-x-y-x
--| 2 | NULL | NULL | NULL | NULL | NULL | '' | x-x-x
--| 3 | Hello Worldo | Hello World-11969-12-31 | abcabc | abcHello World | NULL | Hello Worldo-1 | o
--| 4 | \x20two  words \x20 | \x20two  words 21474836479999-12-31 | éé | é two  words\x20 | NULL | \x20two  words  2147483647 | \x20- -\x20
--| 5 | naïve café ÉCOLEé | naïve café ÉCOLE-21474836480001-01-01 | 00 | 0naïve café ÉCOLE | NULL | naïve café ÉCOLEé-2147483648 | é
--| 6 | a,b,,c, | a,b,,c422021-01-31 | SparkSpark | Sparka,b,,c | NULL | a,b,,c,42 | a-c-,-a-c
--| 7 | 100%_x% | 100%_x-172021-01-03 | \x20  \x20 | \x20 100%_x | NULL | 100%_x%-17 | %-%-%-%-%
--| 8 | NULL | straße ΟΔΟΣ İ12501582-10-10 | bb | bstraße ΟΔΟΣ İ | NULL | NULL | é-z-é-z
--| 9 | 日本語😀テキスト😀 | 日本語😀テキスト72024-12-30 | abdabd | abd日本語😀テキスト | NULL | 日本語😀テキスト😀7 | 😀-😀-😀
SELECT concat(), concat_ws(',');
--= string | string
--| '' | ''
SELECT id, contains(s, t), startswith(s, t), endswith(s, t), contains(bin, X'62'), instr(s, t),
  locate(t, s, n), position(t IN s), position('c', s, 4), replace(s, t, '<>'), replace(s, 'a'),
  translate(s, 'aéb日a', 'X😀'), substring_index(s, t, n), substring_index(s, 'bc', -2),
  substring_index('aaaa', 'aa', n), if(id IN (0), NULL, split_part(s, t, n)),
  split_part(s, ',', -2) FROM edge;
--= int | boolean | boolean | boolean | boolean | int | int | int | int | string | string | string | string | string | string | string | string
--| 0 | true | true | true | false | 1 | 0 | 1 | 0 | '' | '' | '' | '' | '' | '' | NULL | ''
--| 1 | false | false | false | false | 0 | 0 | 0 | 0 | a | '' | X | a | a | '' | a | ''
--| 10 | true | false | true | NULL | 2 | 5 | 2 | 6 | a<>a<>a<> | bcbcbc | XcXcXc | abcabcabc | abc | aaaa | '' | ''
--| 11 | true | true | true | false | 1 | 0 | 1 | 0 | <><>hi<><> | xxhixx | xxhixx | xxhixx | xxhixx | aaaa | '' | ''
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | a | NULL | NULL
--| 3 | true | false | false | true | 5 | 0 | 5 | 0 | Hell<> W<>rld | Hello World | Hello World | rld | Hello World | '' | rld | ''
--| 4 | true | true | true | false | 1 | 5 | 1 | 0 | <>two<><>words<> | \x20two  words\x20 | \x20two  words\x20 | \x20two\x20 | \x20two  words\x20 | aa | '' | ''
--| 5 | true | false | false | false | 10 | 0 | 10 | 7 | naïve caf<> ÉCOLE | nïve cfé ÉCOLE | nXïve cXf😀 ÉCOLE | naïve café ÉCOLE | naïve café ÉCOLE | a | naïve caf | ''
--| 6 | true | false | false | false | 2 | 0 | 2 | 6 | a<>b<><>c | ,b,,c | X,,,c | NULL | a,b,,c | NULL | NULL | ''
--| 7 | true | false | false | false | 4 | 0 | 4 | 0 | 100<>_x | 100%_x | 100%_x | 100%_x | 100%_x | aaaa | '' | ''
--| 8 | NULL | NULL | NULL | true | NULL | NULL | NULL | 0 | NULL | strße ΟΔΟΣ İ | strXße ΟΔΟΣ İ | NULL | straße ΟΔΟΣ İ | a | NULL | ''
--| 9 | true | false | false | true | 4 | 0 | 4 | 0 | 日本語<>テキスト | 日本語😀テキスト | 本語😀テキスト | 日本語😀テキスト | 日本語😀テキスト | aaaa | '' | ''
SELECT id, ascii(s), ascii(t), chr(i), char(n + 230), bin(l), bin(n), hex(l), hex(s), hex(bin), hex(dc),
  hex(unhex(num)), string(unhex(hex(s))), base64(bin), base64(repeat(s, 8)), crc32(s) FROM edge;
--= int | int | int | string | string | string | string | string | string | string | string | string | string | string | string | bigint
--| 0 | 0 | 0 | \x00 | æ | 0 | 0 | 0 | '' | '' | 0 | 00 | '' | '' | '' | 0
--| 1 | 97 | 65 | \x01 | ç | 1111111111111111111111111111111111111111111111111111111111111111 | 1 | FFFFFFFFFFFFFFFF | 61 | 61 | 1 | NULL | a | YQ== | YWFhYWFhYWE= | 3904355907
--| 10 | 97 | 98 |   | ê | 1111100111 | 100 | 3E7 | 616263616263616263 | NULL | 0 | NULL | abcabcabc | NULL | YWJjYWJjYWJjYWJjYWJjYWJjYWJjYWJjYWJjYWJjYWJjYWJjYWJjYWJjYWJjYWJjYWJjYWJjYWJj\x0d\x0aYWJjYWJjYWJjYWJjYWJj | 1177372696
--| 11 | 120 | 120 | '' | ð | 1111 | 1010 | F | 787868697878 | 78797A | NULL | NULL | xxhixx | eHl6 | eHhoaXh4eHhoaXh4eHhoaXh4eHhoaXh4eHhoaXh4eHhoaXh4eHhoaXh4eHhoaXh4 | 2680004786
--| 2 | NULL | 120 | NULL | è | NULL | 10 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | 72 | 111 | '' | å | 1 | 1111111111111111111111111111111111111111111111111111111111111111 | 1 | 48656C6C6F20576F726C64 | 616263 | FFFFFFFFFFFFFFFF | NULL | Hello World | YWJj | SGVsbG8gV29ybGRIZWxsbyBXb3JsZEhlbGxvIFdvcmxkSGVsbG8gV29ybGRIZWxsbyBXb3JsZEhl\x0d\x0abGxvIFdvcmxkSGVsbG8gV29ybGRIZWxsbyBXb3JsZA== | 1243066710
--| 4 | 32 | 32 | ÿ | é | 111111111111111111111111111111111111111111111111111111111111111 | 11 | 7FFFFFFFFFFFFFFF | 2074776F2020776F72647320 | C3A9 | 2540BE3FF | 01E3 | \x20two  words\x20 | w6k= | IHR3byAgd29yZHMgIHR3byAgd29yZHMgIHR3byAgd29yZHMgIHR3byAgd29yZHMgIHR3byAgd29y\x0d\x0aZHMgIHR3byAgd29yZHMgIHR3byAgd29yZHMgIHR3byAgd29yZHMg | 810183499
--| 5 | 110 | 233 | '' | ä | 1000000000000000000000000000000000000000000000000000000000000000 | 1111111111111111111111111111111111111111111111111111111111111110 | 8000000000000000 | 6E61C3AF766520636166C3A920C389434F4C45 | 30 | FFFFFFFDABF41C01 | 0ABC | naïve café ÉCOLE | MA== | bmHDr3ZlIGNhZsOpIMOJQ09MRW5hw692ZSBjYWbDqSDDiUNPTEVuYcOvdmUgY2Fmw6kgw4lDT0xF\x0d\x0abmHDr3ZlIGNhZsOpIMOJQ09MRW5hw692ZSBjYWbDqSDDiUNPTEVuYcOvdmUgY2Fmw6kgw4lDT0xF\x0d\x0abmHDr3ZlIGNhZsOpIMOJQ09MRW5hw692ZSBjYWbDqSDDiUNPTEU= | 2847134960
--| 6 | 97 | 44 | * | NULL | 10110010110100000101111000000000 | NULL | B2D05E00 | 612C622C2C63 | 537061726B | 2 | '' | a,b,,c | U3Bhcms= | YSxiLCxjYSxiLCxjYSxiLCxjYSxiLCxjYSxiLCxjYSxiLCxjYSxiLCxjYSxiLCxj | 1000956953
--| 7 | 49 | 37 | '' | ë | 1111111111111111111111111111111111111111111111111111111111010011 | 101 | FFFFFFFFFFFFFFD3 | 313030255F78 | 2020 | FFFFFFFFFFFFFFFD | 2147483648 | 100%_x | ICA= | MTAwJV94MTAwJV94MTAwJV94MTAwJV94MTAwJV94MTAwJV94MTAwJV94MTAwJV94 | 1922369810
--| 8 | 115 | NULL | â | è | 1100101010100111111000100000000 | 10 | 6553F100 | 73747261C39F6520CE9FCE94CE9FCEA320C4B0 | 62 | 0 | NULL | straße ΟΔΟΣ İ | Yg== | c3RyYcOfZSDOn86Uzp/OoyDEsHN0cmHDn2Ugzp/OlM6fzqMgxLBzdHJhw59lIM6fzpTOn86jIMSw\x0d\x0ac3RyYcOfZSDOn86Uzp/OoyDEsHN0cmHDn2Ugzp/OlM6fzqMgxLBzdHJhw59lIM6fzpTOn86jIMSw\x0d\x0ac3RyYcOfZSDOn86Uzp/OoyDEsHN0cmHDn2Ugzp/OlM6fzqMgxLA= | 4104858266
--| 9 | 26085 | 128512 | \x07 | ß | NULL | 1111111111111111111111111111111111111111111111111111111111111001 | NULL | E697A5E69CACE8AA9EF09F9880E38386E382ADE382B9E38388 | 616264 | 4E2 | NULL | 日本語😀テキスト | YWJk | 5pel5pys6Kqe8J+YgOODhuOCreOCueODiOaXpeacrOiqnvCfmIDjg4bjgq3jgrnjg4jml6XmnKzo\x0d\x0aqp7wn5iA44OG44Kt44K544OI5pel5pys6Kqe8J+YgOODhuOCreOCueODiOaXpeacrOiqnvCfmIDj\x0d\x0ag4bjgq3jgrnjg4jml6XmnKzoqp7wn5iA44OG44Kt44K544OI5pel5pys6Kqe8J+YgOODhuOCreOC\x0d\x0aueODiOaXpeacrOiqnvCfmIDjg4bjgq3jgrnjg4g= | 356871312
-- Errors.
SELECT concat(st, s) FROM edge WHERE id = 11;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT split_part(s, t, n) FROM edge WHERE id = 0;
--! INVALID_INDEX_OF_ZERO
