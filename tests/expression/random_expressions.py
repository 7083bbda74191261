"""Expressions over the columns of the edge view: seeded random ones, and every pairing of types."""

import itertools
import random
import re

# A name in braces is another expression of that kind.
LEAVES = {
    "int": "i8 | i16 | i | n | n | id | st.a | 0 | 1 | -3 | 7 | CAST(NULL AS INT)",
    "exact": "dc | dl | dw | l | n | 0.5 | 12.345 | 100 | -0.001",
    "real": "d | f | 0D | 1.5D",
    "text": "s | t | num | day | st.b | 'a' | '' | 'é'",
    "bool": "b | true | false | CAST(NULL AS BOOLEAN)",
    "date": "dt | DATE '2020-03-31'",
    "time": "ts | timestamp(ntz) | TIMESTAMP '2021-11-07 01:15:00'",
    "array": "ints | array(1, 2)",
}
CALLS = {
    "int": """{int} + {int} | {int} - {int} | try_multiply({int}, {int}) | try_mod({int}, {int})
        | pmod({int}, 5) | abs({int}) | {int} & {int} | length({text}) | instr({text}, {text})
        | hash({exact}, {text}) | hash({real}, {time}) | year({date}) | weekofyear({date}) | hour({time})
        | datediff({date}, {date}) | try_cast({exact} AS INT) | try_cast({real} AS SMALLINT)
        | try_cast({text} AS INT) | int({bool}) | size({array}) | get({array}, {int})
        | array_max({array}) | greatest({int}, {int}) | m[{text}]""",
    "exact": """{exact} + {exact} | {exact} - {int} | {exact} * {exact} | {exact} / 7.0
        | try_add({exact}, {exact}) | try_divide({exact}, dl) | try_mod({exact}, {exact})
        | round({exact}, 1) | bround({exact}, -1) | floor({exact}) | -{exact}
        | try_cast({exact} AS DECIMAL(9,3)) | try_cast({exact} AS DECIMAL(38,20))
        | try_cast({text} AS DECIMAL(20,2)) | least({exact}, {exact})""",
    "real": """{real} + {exact} | {real} * {real} | {real} - {int} | try_divide({real}, {real})
        | double({exact}) | round({real}, 2) | sqrt({real}) | try_cast({text} AS DOUBLE)
        | months_between({time}, {time}) | greatest({real}, {real}) | nanvl({real}, {real})""",
    "text": """concat({text}, {text}) | concat_ws({text}, {text}, {text})
        | substring({text}, {int}, {int}) | upper({text}) | lower({text}) | initcap({text})
        | trim({text}) | btrim({text}, {text}) | reverse({text}) | lpad({text}, {int} % 20, {text})
        | replace({text}, {text}, {text}) | right({text}, {int}) | translate({text}, {text}, {text})
        | substring_index({text}, {text}, {int}) | string({exact}) | string({time}) | string({array})
        | date_format({time}, 'yy-D h a') | regexp_replace({text}, 'a|^.', '.')""",
    "bool": """{bool} AND {bool} | {bool} OR {bool} | NOT {bool} | {int} < {exact} | {exact} = {exact}
        | {real} <= {real} | {real} <=> {int} | {text} > {text} | {date} >= {time} | {array} < {array}
        | {int} IN (0, 1, NULL) | {int} NOT IN ({int}, 7) | {text} IN ('a', 'x', '')
        | {exact} BETWEEN {int} AND 3 | {text} LIKE '%a_%' | {text} ILIKE '%E' | contains({text}, {text})
        | {text} IS NULL | {int} IS NOT NULL | array_contains({array}, {int})""",
    "date": """date_add({date}, {int} % 9999) | add_months({date}, {int} % 999) | last_day({date})
        | date({time}) | trunc({date}, 'quarter') | try_cast({text} AS DATE) | {date} - INTERVAL 1 YEAR""",
    "time": """{time} + INTERVAL 25 HOURS | {time} - INTERVAL 8 MONTHS | date_trunc('day', {time})
        | date_trunc('hour', {time}) | timestamp({date}) | timestampadd(MINUTE, {int}, {time})
        | from_utc_timestamp({time}, 'Australia/Lord_Howe') | try_cast({text} AS TIMESTAMP)""",
    "array": """array({int}, {int}) | concat({array}, {array}) | sort_array({array})
        | array_distinct({array}) | slice({array}, 2, 2) | sequence(0, {int} % 4)""",
}
ANY_KIND = "if({bool}, @, @) | CASE WHEN {bool} THEN @ WHEN {bool} THEN @ END | coalesce(@, @) | nullif(@, @)"


def choose(generator: random.Random, choices: str) -> str:
    return generator.choice(re.split(r"\s+\|\s+", choices))


def grow(generator: random.Random, kind: str, depth: int) -> str:
    if depth == 0 or generator.random() < 0.15:
        return f"({choose(generator, LEAVES[kind])})"
    form = choose(generator, ANY_KIND if generator.random() < 0.2 else CALLS[kind]).replace(
        "@", f"{{{kind}}}"
    )
    return "(" + re.sub(r"{(\w+)}", lambda part: grow(generator, part[1], depth - 1), form) + ")"


def random_expressions(seed: int, count: int) -> list[str]:
    generator = random.Random(seed)
    return [grow(generator, generator.choice(list(CALLS)), generator.randint(2, 4)) for _ in range(count)]


def type_pairings() -> list[str]:
    operands = ["NULL", "b", "i8", "l", "f", "dc", "string(n)", "bin", "dt", "ts", "ntz", "ints"]
    operands.append("(dt-DATE'2020-01-01')")
    types = ["BOOLEAN", "INT", "DOUBLE", "DECIMAL(20,3)", "BINARY", "DATE", "TIMESTAMP", "TIMESTAMP_NTZ"]
    symmetric = [
        form.format(a, b)
        for a, b in itertools.combinations_with_replacement(operands, 2)
        for form in ("{} < {}", "coalesce({}, {})", "{} + {}", "{} - {}")
    ]
    return symmetric + [f"TRY_CAST({operand} AS {to})" for operand in operands for to in types]
