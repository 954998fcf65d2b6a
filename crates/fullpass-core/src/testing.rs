//! Writes tests as JSON rows in and JSON rows out.

use serde_json::{Value as Json, json};

use crate::graph::NodeKind;
use crate::{Batch, Expr, Field, Node, Program, Result, Tensor, Type, Value, Workspace};

/// JSON as a plain value, with `"NaN"`, `"inf"` and `"-inf"` for those floats.
pub fn value(json: &Json) -> Value<'static> {
    match json {
        Json::Null => Value::Null,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(n) => n.as_i64().map_or_else(|| n.as_f64().into(), Value::Int),
        Json::String(text) if ["NaN", "inf", "-inf"].contains(&text.as_str()) => {
            Value::Float(text.parse().unwrap())
        }
        Json::String(text) => text.clone().into(),
        Json::Array(items) => Value::List(items.iter().map(value).collect()),
        Json::Object(_) => panic!("no value is an object"),
    }
}

fn to_json(value: &Value<'_>) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Bool(flag) => json!(flag),
        Value::Int(integer) => json!(integer),
        // The shortest digits, so that a float32 0.1 equals the 0.1 written in a test.
        Value::Float(float) if float.is_finite() => value.to_string().parse().unwrap(),
        Value::Float(float) => json!(float.to_string()),
        Value::Timestamp(_) => json!(value.to_string()),
        Value::Text(text) => json!(text),
        Value::Bytes(bytes) => json!(String::from_utf8_lossy(bytes)),
        Value::List(items) => items.iter().map(to_json).collect(),
    }
}

/// A tensor of a type such as `"int64[*]?"`, from a JSON list of rows.
pub fn tensor(ty: &str, rows: Json) -> Tensor {
    let rows: Vec<Value> = rows.as_array().unwrap().iter().map(value).collect();
    Tensor::from_rows(&ty.parse().unwrap(), &rows).unwrap()
}

/// The rows of a tensor as a JSON list.
pub fn rows(tensor: &Tensor, ty: &str) -> Json {
    let dtype = ty.parse::<Type>().unwrap().dtype;
    (0..tensor.rows()).map(|row| to_json(&tensor.row(dtype, row))).collect()
}

/// A literal from JSON.
pub fn literal(json: Json) -> Expr {
    Expr::literal(value(&json)).unwrap()
}

/// A small dataset that expressions are fitted on and applied to.
#[derive(Default)]
pub struct Table {
    names: Vec<String>,
    batch: Batch,
}

impl Table {
    /// Adds a column, and returns the expression that reads it.
    pub fn column(&mut self, ty: &str, rows: Json) -> Expr {
        let field = Field::new(format!("c{}", self.names.len()), ty.parse().unwrap());
        let column = tensor(ty, rows);
        self.batch.rows = column.rows();
        self.batch.columns.push(column);
        self.names.push(field.name.clone());
        Expr::input(&field).unwrap()
    }

    /// Fits `expr` and gives its rows, or for a constant its value. Each row is also run alone,
    /// and each analyzer's state goes through bytes and a merge, which must change nothing.
    pub fn eval(&self, expr: Result<Expr>) -> Result<Json> {
        let node = self.fit(expr?.node().clone())?;
        let dtype = node.dtype().name();
        if let Some(constant) = node.value() {
            return Ok(rows(constant, dtype)[0].clone());
        }
        let all = 0..self.batch.rows;
        let whole = self.run(std::slice::from_ref(&node), all.clone())?.remove(0);
        assert_eq!(whole.shape.dims(), node.ty().dims);
        assert!(node.ty().nullable || !(whole.nulls.any() || whole.absent.any()));
        let whole = rows(&whole, dtype);
        for row in all {
            let alone = self.run(std::slice::from_ref(&node), row..row + 1)?.remove(0);
            assert_eq!(rows(&alone, dtype)[0], whole[row], "row {row} differs when run alone");
        }
        Ok(whole)
    }

    /// Asserts that `expr` evaluates to `expected`.
    #[track_caller]
    pub fn check(&self, expr: Result<Expr>, expected: Json) {
        assert_eq!(self.eval(expr).unwrap(), expected);
    }

    /// Asserts that tracing, fitting or running `expr` fails with a message that holds `part`.
    #[track_caller]
    pub fn check_error(&self, expr: Result<Expr>, part: &str) {
        let message = self.eval(expr).unwrap_err().to_string();
        assert!(message.contains(part), "{message:?} lacks {part:?}");
    }

    fn fit(&self, mut node: Node) -> Result<Node> {
        while node.depth() > 0 {
            let mut failure = None;
            let fitted = crate::graph::substitute(&[node], |node| match node.depth() {
                1 => self.analyze(node).map_err(|error| failure = Some(error)).ok().flatten(),
                _ => None,
            });
            node = failure.map_or(fitted, Err)?.remove(0);
        }
        Ok(node)
    }

    fn analyze(&self, node: &Node) -> Result<Option<Node>> {
        let NodeKind::Analyze(analysis) = node.kind() else { return Ok(None) };
        let (mut total, middle) =
            (analysis.analyzer.accumulator(node.inputs())?, self.batch.rows / 2);
        for rows in [0..middle, middle..self.batch.rows] {
            let mut part = analysis.analyzer.accumulator(node.inputs())?;
            part.update_any(&self.run(node.inputs(), rows)?.iter().collect::<Vec<_>>())?;
            total.merge_bytes(&part.to_bytes()?)?;
        }
        Node::constant(node.dtype(), total.finish_any()?.remove(analysis.output)).map(Some)
    }

    /// The values of `nodes` in some of the rows.
    pub fn run(&self, nodes: &[Node], rows: std::ops::Range<usize>) -> Result<Vec<Tensor>> {
        let program = Program::compile(nodes)?;
        let slice = |field: &Field| {
            let index = self.names.iter().position(|name| *name == field.name).unwrap();
            let mut part = Tensor::empty(&field.ty);
            part.extend_rows(&self.batch.columns[index], rows.clone());
            part
        };
        let inputs: Vec<Tensor> = program.inputs().iter().map(slice).collect();
        let mut workspace = Workspace::default();
        Ok(program.run(&mut workspace, rows.len(), |index| &inputs[index])?.cloned().collect())
    }
}
