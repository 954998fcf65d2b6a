//! Analyzers of your own.
//!
//! An [`Analyzer`] holds the parameters and gives the types of the results. Its [`Accumulator`]
//! is the state after some rows. [`Expr::analyze`](crate::Expr::analyze) puts one in a function,
//! where it runs in the same passes as the built-in ones. The fitted transform holds only its
//! results, so a program that serves it needs none of this code.
//!
//! It takes the crates `serde` 1 and `typetag` 0.2. The name given to `typetag` and the serialized
//! parameters identify the work, also in a cache, so raise [`Analyzer::version`] when the state or
//! the results change. Put a dot in the name, which no built-in one will ever have.
//!
//! ```
//! use fullpass::analyzer::{Accumulator, Analyzer, AnyAccumulator, Merging, Node, Tensor};
//! use fullpass::{DType, Dataset, Engine, Error, ErrorKind, Expr, Inputs, Pipeline, Result, Type};
//! use serde::{Deserialize, Serialize};
//!
//! /// The greatest common divisor of a column.
//! #[derive(Debug, Serialize, Deserialize)]
//! struct Gcd;
//!
//! #[typetag::serde(name = "shop.gcd")]
//! impl Analyzer for Gcd {
//!     fn output_types(&self, inputs: &[Node]) -> Result<Vec<Type>> {
//!         match inputs {
//!             [x] if x.dtype().is_integer() => Ok(vec![Type::scalar(DType::Int64)]),
//!             _ => Err(Error::new(ErrorKind::Graph, "gcd takes one column of integers")),
//!         }
//!     }
//!
//!     fn accumulator(&self, _: &[Node]) -> Result<Box<dyn AnyAccumulator>> {
//!         Ok(Box::new(Divisor(0)))
//!     }
//!
//!     fn merging(&self, _: &[Node]) -> Merging {
//!         Merging::Exact
//!     }
//! }
//!
//! #[derive(Serialize, Deserialize)]
//! struct Divisor(i64);
//!
//! impl Accumulator for Divisor {
//!     fn update(&mut self, inputs: &[&Tensor]) -> Result<()> {
//!         let values = inputs[0].slice::<i64>().iter().enumerate();
//!         let mut present = values.filter(|(at, _)| !inputs[0].nulls.get(*at));
//!         present.try_for_each(|(_, &value)| self.merge(Self(value)))
//!     }
//!
//!     fn merge(&mut self, Self(mut other): Self) -> Result<()> {
//!         while other != 0 {
//!             (self.0, other) = (other, self.0 % other);
//!         }
//!         Ok(())
//!     }
//!
//!     fn finish(self) -> Result<Vec<Tensor>> {
//!         Ok(vec![Tensor::constant(vec![self.0.abs()], &[])])
//!     }
//!
//!     fn memory(&self) -> usize {
//!         size_of::<Self>()
//!     }
//! }
//!
//! fn preprocessing(inputs: &Inputs) -> Result<Pipeline> {
//!     let cents = inputs.get("cents")?;
//!     let [step] = Expr::analyze(Gcd, &[&cents])?;
//!     let mut pipeline = Pipeline::default();
//!     pipeline.output("steps", &fullpass::functions::divide(&cents, &step)?)?;
//!     Ok(pipeline)
//! }
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("prices.csv").display().to_string();
//! # std::fs::write(&path, "cents\n50\nNA\n75\n").unwrap();
//! let fitted = Engine::new(None)?.analyze(&preprocessing, &Dataset::open([path])?, None)?;
//! let mut server = fitted.row_transformer();
//! let row: Vec<_> = server.transform(&[("cents", 100.into())])?.collect();
//! assert_eq!(row, [("steps", 4.0.into())]);
//! # Ok::<(), Error>(())
//! ```

pub use fullpass_core::graph::{Accumulator, Analyzer, AnyAccumulator, Merging, Node};
pub use fullpass_core::{Element, Mask, Shape, Strings, Tensor, Values};
