//! Whole files in, rows out.

use std::io::Write;

use fullpass_core::{DType, ErrorKind, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::NamedTempFile;

use super::*;

struct File {
    input: CsvInput,
    _file: NamedTempFile,
}

fn file(text: impl AsRef<[u8]>) -> File {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(text.as_ref()).unwrap();
    File { input: CsvInput::new(file.path(), &ReadOptions::default()).unwrap(), _file: file }
}

impl File {
    /// The rows of columns written as `a:int64? b:string`.
    fn values(&self, columns: &str, typing: Typing) -> Result<Vec<Vec<Value<'static>>>> {
        let columns = columns.split(' ').filter_map(|column| column.split_once(':'));
        let fields: Arc<[Field]> =
            columns.map(|(name, ty)| Field::new(name, ty.parse().unwrap())).collect();
        let (mut rows, mut size) = (Vec::new(), 0);
        for piece in self.input.read_as(fields.clone(), typing)? {
            let batch = piece.and_then(|piece| {
                size += piece.size;
                (piece.decode)()
            });
            let batch = batch.map_err(|error| error.after_rows(rows.len() as u64))?;
            rows.extend((0..batch.rows).map(|row| {
                let columns = batch.columns.iter().zip(fields.iter());
                columns
                    .map(|(column, field)| column.row(field.ty.dtype, row).into_owned())
                    .collect()
            }));
        }
        assert_eq!(size, self.input.size());
        Ok(rows)
    }

    fn rows(&self, columns: &str) -> String {
        let rows = self.values(columns, Typing::Given).unwrap();
        let row = |row: &Vec<Value>| row.iter().map(Value::to_string).collect::<Vec<_>>().join(" ");
        rows.iter().map(row).collect::<Vec<_>>().join(" / ")
    }

    /// The sampled types, spelled as columns to read.
    fn inferred(&self) -> String {
        let columns = self.input.sample().unwrap().columns.into_iter();
        let columns = columns
            .map(|c| format!("{}:{}?", c.name, c.native_dtype().map_or("none", DType::name)));
        columns.collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn check_error(&self, columns: &str, kind: ErrorKind, part: &str) {
        let error = self.values(columns, Typing::Given).unwrap_err();
        assert!(error.to_string().contains(part), "{:?} lacks {part:?}", error.to_string());
        assert_eq!(error.kind(), kind);
    }
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn files_as_people_save_them_read_alike() {
    let clean = "id,fare,city\n1,2.5,NA\n2,,\"a, b\"\n";
    let mut variants = [
        clean,
        clean.trim_end(),
        "\u{feff}\"id\",\"fare\",\"city\"\n\"1\",\"2.5\",\"NA\"\n\"2\",\"\",\"a, b\"\n",
        "id\tfare\tcity\n1\t2.5\tNA\n2\t\ta, b\n",
        "id|fare|city\n1|2.5|NA\n2|NULL|a, b\n",
        "id;fare;city\n1;2,5;NA\n2;n/a;a, b\n",
        "id, fare, city\n1, 2.5, NA\n2, , \"a, b\"\n",
        "\nid,fare,city\n\n1,2.5,NA\n  \n2,NA,\"a, b\"\n\n\n",
        "id,fare,city,\n1, 2.5 ,NA,\n2,,\"a, b\" ,\n",
        "sep=:\r\nid:fare:city\r\n1:2.5:NA\r\n2::a, b\r\n",
    ]
    .map(|text| text.as_bytes().to_vec())
    .to_vec();
    variants.extend(["\r\n", "\r"].map(|ending| clean.replace('\n', ending).into()));
    let titles = ["Fares\n", "Fares of May,,\n,,\n", "Fares, May\n\n", "# One\n# Two\n"];
    variants.extend(titles.map(|title| format!("{title}{clean}").into()));
    variants.push([gzip(&clean[..20]), gzip(&clean[20..])].concat());
    for text in variants {
        let (file, shown) = (file(&text), String::from_utf8_lossy(&text));
        assert_eq!(file.inferred(), "id:int64? fare:float64? city:string?", "{shown}");
        assert_eq!(file.rows(&file.inferred()), r#"1 2.5 "NA" / 2 null "a, b""#, "{shown}");
    }
}

#[test]
fn quotes_hold_anything_and_stray_ones_are_literal() {
    let file = file("a,b\n5\" nail,\"x\"\"\r\ny\"\n\"\",\n,\n");
    let expected = r#""5\" nail" "x\"\r\ny" / "" null / null null"#;
    assert_eq!(file.rows("a:string? b:bytes?"), expected);
}

#[test]
fn an_empty_line_is_null_in_a_single_column() {
    assert_eq!(file("a\r\n1\r\n\r\n2\r\n").rows("a:int64?"), "1 / null / 2");
    assert_eq!(file("tags\nx|y\nz|w\n").rows("tags:string"), r#""x|y" / "z|w""#);
}

#[test]
fn a_header_alone_has_columns_but_no_rows() {
    for text in ["a,b", "a,b\r\n"] {
        assert_eq!(file(text).rows("a:int64"), "");
        assert_eq!(file(text).inferred(), "a:none? b:none?");
    }
}

#[test]
fn a_field_takes_any_shape_of_one_value() {
    let file = file("a,b\n1,x\n,\n");
    let columns = "a:uint8[1]? a:float32[*] b:string[*]? a:bool? a:string?";
    assert_eq!(file.rows(columns), r#"[1] [1.0] ["x"] true "1" / null [] null null null"#);
    file.check_error(
        "a:int64[2]",
        ErrorKind::Mismatch,
        "record 1, column 'a': expected a JSON list",
    );
    file.check_error("a:int64", ErrorKind::Mismatch, "record 2, column 'a': a value is required");
}

#[test]
fn whole_numbers_in_any_spelling_are_exact_integers() {
    let file = file("a\n3.0\n1e+05\n-1200e-2\n007\n9007199254740993.0\n-9223372036854775808\n");
    let expected = "3 / 100000 / -12 / 7 / 9007199254740993 / -9223372036854775808";
    assert_eq!(file.rows("a:int64"), expected);
}

#[test]
fn a_value_must_fit_its_type() {
    for (value, dtype) in [
        ("1.5", "int64"),
        ("9223372036854775808", "int64"),
        ("1e99999999999999999999999", "int64"),
        ("NaN", "int64"),
        ("256", "uint8"),
        ("-1", "uint32"),
        ("1e39", "float32"),
        ("1.2.3", "float64"),
        ("2", "bool"),
    ] {
        let message = format!("record 2, column 'a': expected {dtype}, found \"{value}\"");
        let file = file(format!("a,b\n1,x\n{value},some more text to follow\n"));
        file.check_error(&format!("a:{dtype}"), ErrorKind::Mismatch, &message);
    }
    file("a\n\"1,234\"\n").check_error("a:int64", ErrorKind::Mismatch, "thousands");
}

#[test]
fn infers_the_narrowest_type_that_loses_nothing() {
    for (values, dtype) in [
        ("TRUE\nfalse\nNA", "bool"),
        ("0\n-12\nnull", "int64"),
        ("1\n0.5\n1e3", "float64"),
        ("1\nNaN\n-inf", "float64"),
        ("60601\n02134", "string"),
        ("1.5\n9223372036854775808", "string"),
        ("1\n12e345", "string"),
        ("1\ntrue", "string"),
        ("2024-05-01\nNA\n3 May 2024", "timestamp"),
        ("2024-05-01\n7", "string"),
        ("10-11-12", "string"),
        ("NA\n\"\"", "none"),
    ] {
        assert_eq!(file(format!("a\n{values}\n")).inferred(), format!("a:{dtype}?"), "{values}");
    }
}

#[test]
fn a_late_value_refutes_a_guess() {
    for (usual, late) in [("1", "02134"), ("1.5", "99999999999999999999"), ("true", "1")] {
        let line = |value| format!("{value},{}\n", "x".repeat(1000));
        let file = file(format!("a,b\n{}{}", line(usual).repeat(1100), line(late)));
        assert!(file.input.sample().unwrap().is_guess);
        let error = file.values(&file.inferred(), Typing::Guessed).unwrap_err();
        assert_eq!((error.kind(), error.record()), (ErrorKind::Mismatch, Some(1101)));
        assert!(file.values(&file.inferred(), Typing::Given).is_ok());

        let survey = (file.input.survey().unwrap().next().unwrap().unwrap().decode)().unwrap();
        assert_eq!((survey.columns[0].native_dtype(), survey.rows), (Some(DType::String), 1101));
    }
}

#[test]
fn between_semicolons_other_numbers_must_settle_a_mark() {
    assert_eq!(file("a;b\n1,125;0,5\n").rows("a:float64"), "1.125");
    assert_eq!(file("a;b\n1.125;0.5\n").rows("a:float64"), "1.125");
    for text in ["a;b\n1,234;1\n", "a;b\n1.234;1\n", "a;b\n1.234;0,5\n"] {
        file(text).check_error(&file(text).inferred(), ErrorKind::Mismatch, "is ambiguous");
    }
}

#[test]
fn finds_columns_by_name() {
    let file = file("x,X, Fare ,d,d\n1,2,3,4,5\n");
    assert_eq!(file.rows("fare:int64 X:int64 x:int64"), "3 2 1");
    file.check_error("fares:int64", ErrorKind::Schema, "did you mean 'Fare'?");
    file.check_error("d:int64", ErrorKind::Schema, "columns 4 and 5 are both named 'd'");
}

#[test]
fn says_what_is_wrong_with_a_file() {
    let zipped = gzip("a,b\n1,2\n");
    for (text, part) in [
        (&b""[..], "the file is empty"),
        (b"a,b\n1,2\n3\n", "record 2: the header has 2 fields but this has 1"),
        (b"a,b\n1,2,3\n4,5,6\n", "record 1: the header has 2 fields but this has 3"),
        (b"a\n1,5\n2,5\n", "record 1: the header has 1 field but this has 2"),
        (b"a,b\n1,2\n3,\"x\n4,y\n", "record 2: a quote is never closed"),
        (b"a,b\n1,\"x\n2,\"y\n", "record 1: a quoted field goes on after its closing quote"),
        (b"\"a,b\n1,2\n", "unclosed quote"),
        (b"\xff\xfea\0,\0b\0", "UTF-16"),
        (b"a,caf\xe9\n", "not UTF-8"),
        (b"a\nx\n\xc3\n\xa9\n", "record 2, column 'a': \"\u{fffd}\" is not UTF-8"),
        (&zipped[..zipped.len() - 4], "damaged or cut short"),
    ] {
        file(text).check_error("a:string", ErrorKind::Data, part);
    }
    assert!(file(b"a\n\xc3\n").values("a:bytes", Typing::Given).is_ok());
}

#[test]
fn a_record_has_a_longest_length() {
    let file = file(format!("a,b\n1,2\n3,\"{}", "x\n".repeat(HEAD_BYTES)));
    let (header, mut text) = file.input.open().unwrap();
    text.max_record_bytes = 1 << 20;
    let chunks: Vec<_> = text.chunks(1000, header.dialect).collect();
    let [Ok(first), Err(error)] = &chunks[..] else { panic!("expected a chunk, then an error") };
    assert_eq!(first.text, b"1,2\n");
    assert!(error.message().contains("past the limit of 1 MiB"));
}

#[test]
fn the_quick_paths_never_disagree_with_the_rules() {
    let dialect = dialect::Dialect::plain(b',');
    let parts = ["", "-", "+", ".", "0", "7", "1234567", "e", " ", "é", ":", "/"];
    let mut quick = 0;
    for index in 0..parts.len().pow(4) {
        let part = |place| parts[index / parts.len().pow(place) % parts.len()];
        let field: String = (0..4).map(part).collect();
        let text = format!("{field},1.5,2,3,4,5,6,7,8,9");
        let cell = cell::Cell::new(field.as_bytes(), dialect);
        if let Some(integer) = digits::integer(text.as_bytes(), 0..field.len()) {
            assert_eq!((Ok(integer), cell.dtype()), (field.parse(), Some(DType::Int64)), "{field}");
        }
        if let Some(float) = digits::decimal::<f64>(text.as_bytes(), 0..field.len(), b'.') {
            assert_eq!(Ok(float.to_bits()), field.parse().map(f64::to_bits), "{field}");
            assert!(cell.dtype().is_some_and(DType::is_numeric), "{field}");
            quick += 1;
        }
    }
    assert!(quick > 0);
}

#[test]
fn float32_is_not_rounded_twice() {
    // The nearest float64 to this lies exactly halfway between two float32s.
    let text = "8.00000524520874";
    let (once, twice) = (text.parse::<f32>().unwrap(), text.parse::<f64>().unwrap() as f32);
    assert_ne!(once, twice);
    let rows =
        file(format!("a\n{}", format!("{text}\n").repeat(3))).values("a:float32", Typing::Given);
    assert_eq!(rows.unwrap(), vec![vec![Value::from(once)]; 3]);
}

fn write_field(text: &Option<String>, delimiter: &str) -> String {
    let Some(text) = text else { return String::new() };
    if text.is_empty()
        || text.starts_with('"')
        || text.contains(['\r', '\n'])
        || text.contains(delimiter)
    {
        return format!("\"{}\"", text.replace('"', "\"\""));
    }
    text.clone()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn pieces_of_any_size_give_the_rows_that_were_written(
        rows in prop::collection::vec(
            prop::array::uniform3(prop::option::of("[aé1 ,;\"\r\n]{0,9}")),
            0..30,
        ),
        width in 1..=3_usize,
        delimiter in "[,;\t]",
        ending in "\n|\r\n|\r",
        piece_bytes in 1..200_usize,
    ) {
        // Under quoted names, a line of nothing but delimiters is a record.
        let names = ["\"a\"", "\"b\"", "\"c\""][..width].join(&delimiter);
        let mut text = format!("sep={delimiter}\n{names}{ending}");
        let mut expected = Vec::new();
        for row in &rows {
            let fields: Vec<_> = row[..width].iter().map(|f| write_field(f, &delimiter)).collect();
            text += &(fields.join(&delimiter) + &ending);
            expected.push(row[..width].iter().cloned().map(Value::from).collect::<Vec<_>>());
        }
        let columns = ["a:string?", "b:string?", "c:string?"][..width].join(" ");
        let mut file = file(&text);
        for piece_bytes in [PIECE_BYTES, piece_bytes] {
            file.input.piece_bytes = piece_bytes;
            prop_assert_eq!(&file.values(&columns, Typing::Given).unwrap(), &expected);
        }
    }

    #[test]
    fn numbers_have_the_bits_that_rust_gives_them(
        numbers in prop::collection::vec(
            ("-?[0-9]{1,18}", "[-+]?[0-9]{1,10}(\\.[0-9]{0,12})?(e-?[0-9])?"),
            50,
        ),
    ) {
        let lines: String = numbers.iter().map(|(int, float)| format!("{int},{float}\n")).collect();
        let plain = format!("a,b\n0,0.5\n{lines}");
        for text in [plain.replace(',', ";").replace('.', ","), plain] {
            let rows = file(text).values("a:int64 b:float32 b:float64", Typing::Given).unwrap();
            for ((int, float), row) in numbers.iter().zip(&rows[1..]) {
                let expected: [Value; 3] = [
                    int.parse::<i64>().unwrap().into(),
                    float.parse::<f32>().unwrap().into(),
                    float.parse::<f64>().unwrap().into(),
                ];
                prop_assert_eq!(format!("{row:?}"), format!("{expected:?}"));
            }
        }
    }
}

#[test]
fn rows_run_on_across_blocks() {
    let lines = (0..9000).map(|row| format!("{row},\"x\r\n{row}\"\r\n"));
    let rows = file(format!("a,b\r\n{}", lines.collect::<String>()));
    let rows = rows.values("a:int64 b:string", Typing::Given).unwrap();
    assert!(
        rows.into_iter().eq((0..9000).map(|row| vec![row.into(), format!("x\r\n{row}").into()]))
    );
}
