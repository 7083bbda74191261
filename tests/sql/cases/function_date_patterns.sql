-- Datetime patterns. A row that fails is masked here and asked for alone below.
SET TIME ZONE 'America/Los_Angeles';
SELECT id, date_format(ts, 'yyyy-MM-dd HH:mm:ss.SSS'),
  date_format(dt, 'y yy M MMM MMMM d D DDD E EEEE Q QQ QQQ'), date_format(ts, 'h hh K k a m s S SSSSSSSSS'),
  date_format(ts, "yyyyMMdd'T'HH 'o''clock' X XX XXX x Z"), date_format(ntz, 'yyyy/MM/dd HH'),
  if(id IN (4, 10), NULL, date_format(day, 'dd.MM.yyyy')), date_format(dt + 400, 'yyyy'),
  date_format(dt - 800, 'yyyy yy'), date_format(ts, NULL), from_unixtime(i),
  from_unixtime(i, 'yyyy') FROM edge;
--= int | string | string | string | string | string | string | string | string | string | string | string
--| 0 | 1969-12-31 16:00:00.000 | 1970 70 1 Jan January 1 1 001 Thu Thursday 1 01 Q1 | 4 04 4 16 PM 0 0 0 000000000 | 19691231T16 o'clock -08 -0800 -08:00 -08 -0800 | 1970/01/01 00 | 31.01.2020 | 1971 | 1967 67 | NULL | 1969-12-31 16:00:00 | 1969
--| 1 | 2020-02-29 04:34:56.789 | 2020 20 2 Feb February 29 60 060 Sat Saturday 1 01 Q1 | 4 04 4 4 AM 34 56 7 789000000 | 20200229T04 o'clock -08 -0800 -08:00 -08 -0800 | 2021/03/14 03 | 05.01.2020 | 2021 | 2017 17 | NULL | 1969-12-31 16:00:01 | 1969
--| 10 | 2021-01-30 16:00:00.000 | 2021 21 3 Mar March 14 73 073 Sun Sunday 1 01 Q1 | 4 04 4 16 PM 0 0 0 000120000 | 20210130T16 o'clock -08 -0800 -08:00 -08 -0800 | NULL | NULL | 2022 | 2019 19 | NULL | 1970-01-01 19:46:40 | 1970
--| 11 | 2050-07-04 11:00:00.000 | 2050 50 7 Jul July 4 185 185 Mon Monday 3 03 Q3 | 11 11 11 11 AM 0 0 0 000000000 | 20500704T11 o'clock -07 -0700 -07:00 -07 -0700 | 2100/03/28 13 | 14.06.2020 | 2051 | 2048 48 | NULL | 1969-12-31 15:59:25 | 1969
--| 2 | NULL | NULL | NULL | NULL | 2000/01/01 12 | NULL | NULL | NULL | NULL | NULL | NULL
--| 3 | 1969-12-31 15:59:59.999 | 1969 69 12 Dec December 31 365 365 Wed Wednesday 4 04 Q4 | 3 03 3 15 PM 59 59 9 999999000 | 19691231T15 o'clock -08 -0800 -08:00 -08 -0800 | NULL | 01.01.2020 | 1971 | 1967 67 | NULL | 1969-12-31 15:59:59 | 1969
--| 4 | 9999-12-30 15:59:59.000 | 9999 99 12 Dec December 31 365 365 Fri Friday 4 04 Q4 | 3 03 3 15 PM 59 59 0 000000000 | 99991230T15 o'clock -08 -0800 -08:00 -08 -0800 | 2021/11/07 01 | NULL | +10001 | 9997 97 | NULL | 2038-01-18 19:14:07 | 2038
--| 5 | 0001-01-01 16:07:02.000 | 1 01 1 Jan January 1 1 001 Mon Monday 1 01 Q1 | 4 04 4 16 PM 7 2 0 000000000 | 00010101T16 o'clock -0752 -0752 -07:52 -0752 -0752 | 1900/02/28 23 | 31.12.1999 | 0002 | -0002 02 | NULL | 1901-12-13 12:45:52 | 1901
--| 6 | 2021-03-13 02:30:00.000 | 2021 21 1 Jan January 31 31 031 Sun Sunday 1 01 Q1 | 2 02 2 2 AM 30 0 0 000000000 | 20210313T02 o'clock -08 -0800 -08:00 -08 -0800 | 2020/12/31 23 | 15.06.2020 | 2022 | 2018 18 | NULL | 1969-12-31 16:00:42 | 1969
--| 7 | 2021-11-07 01:30:00.000 | 2021 21 1 Jan January 3 3 003 Sun Sunday 1 01 Q1 | 1 01 1 1 AM 30 0 0 000000000 | 20211107T01 o'clock -07 -0700 -07:00 -07 -0700 | 2021/01/31 06 | 14.03.2021 | 2022 | 2018 18 | NULL | 1969-12-31 15:59:43 | 1969
--| 8 | 2021-11-07 01:30:00.000 | 1582 82 10 Oct October 10 283 283 Sun Sunday 4 04 Q4 | 1 01 1 1 AM 30 0 0 000000000 | 20211107T01 o'clock -08 -0800 -08:00 -08 -0800 | 2019/05/05 05 | 15.06.2020 | 1583 | 1580 80 | NULL | 1969-12-31 16:20:50 | 1969
--| 9 | 1882-12-31 16:07:03.000 | 2024 24 12 Dec December 30 365 365 Mon Monday 4 04 Q4 | 4 04 4 16 PM 7 3 0 000000000 | 18821231T16 o'clock -0752 -0752 -07:52 -0752 -0752 | 2024/02/29 00 | 15.03.-0044 | 2026 | 2022 22 | NULL | 1969-12-31 16:00:07 | 1969
SELECT id, if(id IN (4, 10), NULL, to_date(day)), to_date(ts),
  if(id IN (1, 3, 4, 5, 6, 7, 8, 10, 11), NULL, to_date(day, 'yyyy-MM-dd')), try_to_date(day),
  try_to_date(day, 'dd/MM/yyyy'), try_to_date(day, 'y-M-d'), if(id IN (4, 10), NULL, to_timestamp(day)),
  to_timestamp(i), to_timestamp(dt, 'yyyy'), try_to_timestamp(day),
  try_to_timestamp(day, "yyyy-MM-dd'T'HH:mm:ssX"), try_to_timestamp(day, 'yyyy-MM-dd HH:mm:ssXXX'),
  try_to_timestamp(day, 'yyyy'),
  if(id IN (0, 1, 3, 4, 5, 6, 8, 9, 10, 11), NULL, to_timestamp_ntz(day, 'yyyy-MM-dd HH:mm:ss')),
  to_timestamp_ltz(ntz), if(id IN (4, 10), NULL, to_timestamp_ntz(day)) FROM edge;
--= int | date | date | date | date | date | date | timestamp | timestamp | timestamp | timestamp | timestamp | timestamp | timestamp | timestamp_ntz | timestamp | timestamp_ntz
--| 0 | 2020-01-31 | 1969-12-31 | 2020-01-31 | 2020-01-31 | NULL | 2020-01-31 | 2020-01-31 00:00:00 | 1969-12-31 16:00:00 | 1970-01-01 00:00:00 | 2020-01-31 00:00:00 | NULL | NULL | NULL | NULL | 1970-01-01 00:00:00 | 2020-01-31 00:00:00
--| 1 | 2020-01-05 | 2020-02-29 | NULL | 2020-01-05 | NULL | 2020-01-05 | 2020-01-05 00:00:00 | 1969-12-31 16:00:01 | 2020-02-29 00:00:00 | 2020-01-05 00:00:00 | NULL | NULL | NULL | NULL | 2021-03-14 03:30:00 | 2020-01-05 00:00:00
--| 10 | NULL | 2021-01-30 | NULL | NULL | 2020-06-15 | NULL | NULL | 1970-01-01 19:46:40 | 2021-03-14 00:00:00 | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--| 11 | 2020-06-15 | 2050-07-04 | NULL | 2020-06-15 | NULL | NULL | 2020-06-14 21:50:30 | 1969-12-31 15:59:25 | 2050-07-04 00:00:00 | 2020-06-14 21:50:30 | NULL | 2020-06-14 21:50:30 | NULL | NULL | 2100-03-28 13:00:00 | 2020-06-15 10:20:30
--| 2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 2000-01-01 12:00:00 | NULL
--| 3 | 2020-01-01 | 1969-12-31 | NULL | 2020-01-01 | NULL | NULL | 2020-01-01 00:00:00 | 1969-12-31 15:59:59 | 1969-12-31 00:00:00 | 2020-01-01 00:00:00 | NULL | NULL | 2020-01-01 00:00:00 | NULL | NULL | 2020-01-01 00:00:00
--| 4 | NULL | 9999-12-30 | NULL | NULL | NULL | NULL | NULL | 2038-01-18 19:14:07 | 9999-12-31 00:00:00 | NULL | NULL | NULL | NULL | NULL | 2021-11-07 01:30:00 | NULL
--| 5 | 1999-12-31 | 0001-01-01 | NULL | 1999-12-31 | NULL | NULL | 1999-12-31 23:59:59.999999 | 1901-12-13 12:45:52 | 0001-01-01 00:00:00 | 1999-12-31 23:59:59.999999 | NULL | NULL | NULL | NULL | 1900-02-28 23:59:59.5 | 1999-12-31 23:59:59.999999
--| 6 | 2020-06-15 | 2021-03-13 | NULL | 2020-06-15 | NULL | NULL | 2020-06-15 03:20:30 | 1969-12-31 16:00:42 | 2021-01-31 00:00:00 | 2020-06-15 03:20:30 | 2020-06-15 03:20:30 | NULL | NULL | NULL | 2020-12-31 23:59:59 | 2020-06-15 10:20:30
--| 7 | 2021-03-14 | 2021-11-07 | NULL | 2021-03-14 | NULL | NULL | 2021-03-14 03:30:00 | 1969-12-31 15:59:43 | 2021-01-03 00:00:00 | 2021-03-14 03:30:00 | NULL | NULL | NULL | 2021-03-14 02:30:00 | 2021-01-31 06:00:00 | 2021-03-14 02:30:00
--| 8 | 2020-06-15 | 2021-11-07 | NULL | 2020-06-15 | NULL | NULL | 2020-06-15 01:20:30 | 1969-12-31 16:20:50 | 1582-10-10 00:00:00 | 2020-06-15 01:20:30 | NULL | NULL | NULL | NULL | 2019-05-05 05:05:05.05 | 2020-06-15 10:20:30
--| 9 | -0044-03-15 | 1882-12-31 | -0044-03-15 | -0044-03-15 | NULL | -0044-03-15 | -0044-03-15 00:00:00 | 1969-12-31 16:00:07 | 2024-12-30 00:00:00 | -0044-03-15 00:00:00 | NULL | NULL | NULL | NULL | 2024-02-29 00:00:00 | -0044-03-15 00:00:00
SELECT id, to_timestamp(date_format(ntz, 'yyyyMMddHHmmss'), 'yyyyMMddHHmmss') FROM edge;
--= int | timestamp
--| 0 | 1970-01-01 00:00:00
--| 1 | 2021-03-14 03:30:00
--| 10 | NULL
--| 11 | 2100-03-28 13:00:00
--| 2 | 2000-01-01 12:00:00
--| 3 | NULL
--| 4 | 2021-11-07 01:30:00
--| 5 | 1900-02-28 23:59:59
--| 6 | 2020-12-31 23:59:59
--| 7 | 2021-01-31 06:00:00
--| 8 | 2019-05-05 05:05:05
--| 9 | 2024-02-29 00:00:00
SELECT to_timestamp('3 jan 21 12:05 am', 'd MMM yy hh:mm a'), to_timestamp('10:20:30.5', 'HH:mm:ss.SSS'),
  to_date('2020 060', 'yyyy DDD'), to_date('March 5, 2020', 'MMMM d, yyyy'), to_date(20200131, 'yyyyMMdd');
--= timestamp | timestamp | date | date | date
--| 2021-01-03 00:05:00 | 1970-01-01 10:20:30.5 | 2020-02-29 | 2020-03-05 | 2020-01-31
SELECT id, unix_timestamp(ts), unix_timestamp(dt), unix_timestamp(ntz),
  if(id IN (0, 1, 3, 4, 5, 6, 8, 9, 10, 11), NULL, unix_timestamp(day)),
  if(id IN (0, 1, 3, 4, 5, 6, 7, 8, 9, 11), NULL, to_unix_timestamp(day, 'dd/MM/yyyy')) FROM edge;
--= int | bigint | bigint | bigint | bigint | bigint
--| 0 | 0 | 28800 | 0 | NULL | NULL
--| 1 | 1582979696 | 1582963200 | 1615689000 | NULL | NULL
--| 10 | 1612051200 | 1615708800 | NULL | NULL | 1592204400
--| 11 | 2540570400 | 2540530800 | 4109922000 | NULL | NULL
--| 2 | NULL | NULL | 946728000 | NULL | NULL
--| 3 | 0 | -57600 | NULL | NULL | NULL
--| 4 | 253402214399 | 253402243200 | 1636248600 | NULL | NULL
--| 5 | -62135510400 | -62135568422 | -2203891200 | NULL | NULL
--| 6 | 1615631400 | 1612080000 | 1609459199 | NULL | NULL
--| 7 | 1636273800 | 1609660800 | 1612072800 | 1615717800 | NULL
--| 8 | 1636277400 | -12219696422 | 1557032705 | NULL | NULL
--| 9 | -2745446399 | 1735545600 | 1709164800 | NULL | NULL
SELECT unix_timestamp() > 1700000000;
--= boolean
--| true
-- Errors.
SELECT date_format(day, 'dd.MM.yyyy') FROM edge WHERE id = 10;
--! CAST_INVALID_INPUT
SELECT date_format(ts, 'YYYY') FROM edge WHERE id = 11;
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION
SELECT to_date(day) FROM edge WHERE id = 10;
--! CAST_INVALID_INPUT
SELECT to_date(day, 'yyyy-MM-dd') FROM edge WHERE id = 11;
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp(day) FROM edge WHERE id = 10;
--! CAST_INVALID_INPUT
SELECT to_timestamp_ntz(day, 'yyyy-MM-dd HH:mm:ss') FROM edge WHERE id = 11;
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp_ntz(day) FROM edge WHERE id = 10;
--! CAST_INVALID_INPUT
SELECT to_date('2020-13-01', 'yyyy-MM-dd');
--! CANNOT_PARSE_TIMESTAMP
SELECT to_timestamp('2020-01-01 24', 'yyyy-MM-dd HH');
--! CANNOT_PARSE_TIMESTAMP
SELECT unix_timestamp(day) FROM edge WHERE id = 11;
--! CANNOT_PARSE_TIMESTAMP
SELECT to_unix_timestamp(day, 'dd/MM/yyyy') FROM edge WHERE id = 11;
--! CANNOT_PARSE_TIMESTAMP
