//! One vertex of the graph.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use super::{Analyzer, Grain, Kernel, Operator, Origin};
use crate::{DType, Dim, Field, Result, Room, Tensor, Type, bail, error};

/// A hash of a node's primitive, parameters and inputs. Equal ids mean equal values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(u128);

impl NodeId {
    fn of(content: &impl Serialize, data: &[u8], inputs: &[Node]) -> Result<Self> {
        let content = serde_json::to_vec(content);
        let content = content.map_err(|cause| error!(Graph, "bad parameters: {cause}"))?;
        Ok(Self::of_bytes(&[&content, data], inputs))
    }

    /// A hash of `nodes`, in order.
    pub(crate) fn of_list(nodes: &[Node]) -> Self {
        Self::of_bytes(&[], nodes)
    }

    fn of_bytes(parts: &[&[u8]], inputs: &[Node]) -> Self {
        let mut hasher = Xxh3::new();
        parts.iter().for_each(|part| hasher.update(part));
        inputs.iter().for_each(|input| hasher.update(&input.id().0.to_le_bytes()));
        Self(hasher.digest128())
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// What a value varies with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// The same for every row: a literal, an analyzer's result, or a function of those.
    Constant,
    /// One for each row, which may stand for a group.
    Row,
}

/// An analyzer applied to particular inputs. Each of its outputs is a node.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// Shared by all the outputs, so that the work is done once.
    pub id: NodeId,
    /// The reduction.
    pub analyzer: Arc<dyn Analyzer>,
    /// Which of its outputs the node is.
    pub output: usize,
    /// Whether it runs on each dataset that is transformed, rather than once in the fit.
    pub is_per_dataset: bool,
}

/// Where a node's value comes from.
#[derive(Debug)]
pub enum NodeKind {
    /// The raw column of this name.
    Input(String),
    /// A known value.
    Constant(Arc<Tensor>),
    /// An operator applied to the node's inputs.
    Apply(Arc<dyn Operator>),
    /// An analyzer's output, unknown until its pass ends.
    Analyze(Analysis),
}

/// A typed value in the graph. Cloning is cheap.
#[derive(Clone)]
pub struct Node(Arc<Content>);

struct Content {
    id: NodeId,
    kind: NodeKind,
    inputs: Vec<Node>,
    ty: Type,
    level: Level,
    grain: Grain,
    depth: usize,
    needs_dataset: bool,
    origin: Option<Origin>,
}

impl Node {
    /// The raw column `field`.
    #[doc(hidden)]
    pub fn input(field: &Field) -> Result<Self> {
        let id = NodeId::of(&("input", field), &[], &[])?;
        Self::new(id, NodeKind::Input(field.name.clone()), &[], field.ty.clone(), Level::Row)
    }

    /// The constant held in the one row of `value`.
    #[doc(hidden)]
    pub fn constant(dtype: DType, value: impl Into<Arc<Tensor>>) -> Result<Self> {
        let value: Arc<Tensor> = value.into();
        debug_assert!(value.rows() == 1 && value.values.storage() == dtype.storage());
        let ty = Type { dtype, dims: value.shape.dims(), nullable: value.nulls.any() };
        let mut bytes = Vec::new();
        value.encode_constant(&ty, &mut bytes);
        let id = NodeId::of(&("constant", &ty), &bytes, &[])?;
        Self::new(id, NodeKind::Constant(value), &[], ty, Level::Constant)
    }

    /// Checks types and applies `operator`. With only known inputs, it runs at once.
    #[doc(hidden)]
    pub fn apply(operator: Arc<dyn Operator>, inputs: &[Self]) -> Result<Self> {
        let grain = Grain::of(inputs)?;
        let (ty, level) = (operator.output_type(inputs)?, operator.level(inputs));
        check_size(&ty, level)?;
        // A value of each group must not turn into a column that could be of any rows.
        let keeps_groups =
            |node: &Self| !grain.is_grouped() || node.is_constant() || node.grain() == grain;
        if let Some(existing) = operator.shortcut(inputs, &ty).filter(keeps_groups) {
            return Ok(existing);
        }
        let known: Option<Vec<&Tensor>> = inputs.iter().map(Self::value).collect();
        if let (Level::Constant, Some(known)) = (level, known) {
            let value = compute(&operator.kernel(inputs, &ty)?, &known, &ty)?;
            return Self::constant(ty.dtype, value);
        }
        let id = NodeId::of(&("apply", &operator), &[], inputs)?;
        Self::new(id, NodeKind::Apply(operator), inputs, ty, level)
    }

    /// Checks types and gives one node for each output of `analyzer`.
    #[doc(hidden)]
    pub fn analyze(analyzer: Arc<dyn Analyzer>, inputs: &[Self]) -> Result<Vec<Self>> {
        Self::analysis(analyzer, inputs, false)
    }

    /// One `output` of an `analyzer` that runs on each dataset that is transformed.
    pub(crate) fn analyze_per_dataset(
        analyzer: Arc<dyn Analyzer>,
        inputs: &[Self],
        output: usize,
    ) -> Result<Self> {
        if !analyzer.can_be_saved() {
            bail!(Graph, "per_dataset cannot take an analyzer in Python, whose code is not saved");
        }
        let chosen = Self::analysis(analyzer, inputs, true)?.into_iter().nth(output);
        chosen.ok_or_else(|| error!(Graph, "the analyzer has no output {output}"))
    }

    fn analysis(
        analyzer: Arc<dyn Analyzer>,
        inputs: &[Self],
        is_per_dataset: bool,
    ) -> Result<Vec<Self>> {
        Grain::of(inputs)?;
        let types = analyzer.output_types(inputs)?;
        let role = if is_per_dataset { "per_dataset" } else { "analyze" };
        let id = NodeId::of(&(role, &analyzer), &[], inputs)?;
        let node = |(output, ty)| {
            let analyzer = analyzer.clone();
            let kind = NodeKind::Analyze(Analysis { id, analyzer, output, is_per_dataset });
            Self::new(NodeId::of(&(id.0, output), &[], &[])?, kind, inputs, ty, Level::Constant)
        };
        types.into_iter().enumerate().map(node).collect()
    }

    fn new(id: NodeId, kind: NodeKind, inputs: &[Self], ty: Type, level: Level) -> Result<Self> {
        check_size(&ty, level)?;
        let mut depth = inputs.iter().map(Self::depth).max().unwrap_or(0);
        let mut grain = if level == Level::Row { Grain::of(inputs)? } else { Grain::Any };
        let mut needs_dataset = inputs.iter().any(Self::needs_dataset);
        match &kind {
            NodeKind::Input(_) => grain = Grain::Rows,
            NodeKind::Analyze(analysis) => {
                needs_dataset = analysis.is_per_dataset;
                depth += usize::from(!analysis.is_per_dataset);
            }
            NodeKind::Apply(operator) if let Some(fold) = operator.as_group_fold() => {
                (grain, needs_dataset) = (fold.grain(inputs).unwrap_or(grain), true);
            }
            NodeKind::Apply(_) | NodeKind::Constant(_) => {}
        }
        let (inputs, origin) = (inputs.to_vec(), Origin::current());
        let content = Content { id, kind, inputs, ty, level, grain, depth, needs_dataset, origin };
        Ok(Self(Arc::new(content)))
    }

    /// The hash that names this node.
    #[doc(hidden)]
    pub fn id(&self) -> NodeId {
        self.0.id
    }

    /// Where the value comes from.
    #[doc(hidden)]
    pub fn kind(&self) -> &NodeKind {
        &self.0.kind
    }

    /// The name of the raw column, if this is one.
    #[doc(hidden)]
    pub fn input_name(&self) -> Option<&str> {
        match self.kind() {
            NodeKind::Input(name) => Some(name),
            _ => None,
        }
    }

    /// The nodes that this one is computed from.
    #[doc(hidden)]
    pub fn inputs(&self) -> &[Self] {
        &self.0.inputs
    }

    /// The type within one row, or of the whole constant.
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.0.ty.dtype
    }

    /// What the value varies with.
    #[doc(hidden)]
    pub fn level(&self) -> Level {
        self.0.level
    }

    /// Whether the value is the same for every row, known yet or not.
    pub fn is_constant(&self) -> bool {
        self.0.level == Level::Constant
    }

    /// What the column has one value for.
    pub(crate) fn grain(&self) -> Grain {
        self.0.grain
    }

    /// The number of passes of the fit that must end before this can be computed.
    #[doc(hidden)]
    pub fn depth(&self) -> usize {
        self.0.depth
    }

    /// Whether, even once fitted, this is computed from groups or from a per-dataset value.
    #[doc(hidden)]
    pub fn needs_dataset(&self) -> bool {
        self.0.needs_dataset
    }

    /// Whether this is the output of an analyzer that runs on each dataset.
    pub(crate) fn is_per_dataset(&self) -> bool {
        matches!(self.kind(), NodeKind::Analyze(analysis) if analysis.is_per_dataset)
    }

    /// The user's line that made this node.
    #[doc(hidden)]
    pub fn origin(&self) -> Option<&Origin> {
        self.0.origin.as_ref()
    }

    /// The value, if it is a known constant.
    pub fn value(&self) -> Option<&Tensor> {
        match self.kind() {
            NodeKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The value of an input that a type rule required to be constant, for a kernel to keep.
    #[doc(hidden)]
    pub fn fitted_value(&self) -> Result<Arc<Tensor>> {
        match self.kind() {
            NodeKind::Constant(value) => Ok(value.clone()),
            _ => bail!(Internal, "a kernel needs a constant that has not been fitted"),
        }
    }

    /// Reads an input that gives `what`, a single constant integer. `None` until it is fitted.
    #[doc(hidden)]
    pub fn as_integer(&self, what: &str) -> Result<Option<i64>> {
        let ty = self.ty();
        if !self.is_constant() || !ty.dtype.is_integer() || ty.rank() > 0 || ty.nullable {
            bail!(Graph, "{what} must be one integer that is the same for every row, not {ty}");
        }
        Ok(self.value().map(|value| value.slice::<i64>()[0]))
    }

    /// Reads an input that gives `what`, the length of an axis.
    #[doc(hidden)]
    pub fn as_dim(&self, what: &str) -> Result<Dim> {
        match self.as_integer(what)? {
            Some(size @ 0..) => Ok(Dim::Fixed(size as usize)),
            Some(size) => bail!(Graph, "{what} cannot be negative, but is {size}"),
            None => Ok(Dim::Fitted),
        }
    }

    /// The same primitive on other inputs, with its types inferred again.
    pub(crate) fn with_inputs(&self, inputs: &[Self]) -> Result<Self> {
        let rebuilt = Origin::scope(self.origin().cloned(), || match self.kind() {
            NodeKind::Input(_) | NodeKind::Constant(_) => Ok(self.clone()),
            NodeKind::Apply(operator) => Self::apply(operator.clone(), inputs),
            NodeKind::Analyze(Analysis { analyzer, output, is_per_dataset, .. }) => {
                Ok(Self::analysis(analyzer.clone(), inputs, *is_per_dataset)?.swap_remove(*output))
            }
        });
        rebuilt.map_err(|error| error.traced_at(self.origin()))
    }
}

fn check_size(ty: &Type, level: Level) -> Result<()> {
    if level == Level::Constant { ty.check_size() } else { ty.check_row_size() }
}

/// The constant that `kernel` makes of `known` ones. It may be only so much larger than they are.
fn compute(kernel: &Kernel, known: &[&Tensor], ty: &Type) -> Result<Tensor> {
    let largest = known.iter().map(|constant| constant.size()).max().unwrap_or(0);
    let (mut value, mut room) = (Tensor::default(), Room::new(Room::DEFAULT_BYTES + largest));
    room.check(ty.least_row_bytes())?;
    value.reset(ty, 1);
    value.fill_within(&mut room, |out| kernel(known, out)).map_err(|e| e.without_row())?;
    Ok(value)
}

/// A loop in the user's function can chain more nodes than the stack has room to drop.
impl Drop for Content {
    fn drop(&mut self) {
        let mut pending = std::mem::take(&mut self.inputs);
        while let Some(node) = pending.pop() {
            if let Some(mut content) = Arc::into_inner(node.0) {
                pending.append(&mut content.inputs);
            }
        }
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.kind() {
            NodeKind::Input(name) => name,
            NodeKind::Constant(_) => "constant",
            NodeKind::Apply(operator) => operator.typetag_name(),
            NodeKind::Analyze(analysis) => analysis.analyzer.typetag_name(),
        };
        write!(f, "{name}: {}", self.ty())
    }
}
