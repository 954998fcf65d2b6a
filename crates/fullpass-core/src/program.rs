//! A graph compiled into a list of kernel calls over reused buffers.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::graph::{Kernel, Node, NodeId, NodeKind, input_fields, inputs_first};
use crate::{Error, Field, Result, Room, Storage, Tensor, bail};

/// The steps that compute some nodes from raw columns. It runs a batch or one row alike.
pub struct Program {
    inputs: Vec<Field>,
    constants: Vec<Arc<Tensor>>,
    steps: Vec<Step>,
    outputs: Vec<Slot>,
    buffer_count: usize,
}

/// The buffers that a [`Program`] writes. After a few runs, running allocates nothing.
#[derive(Default)]
pub struct Workspace {
    buffers: Vec<Tensor>,
    /// Always empty: it keeps the room for one step's operands.
    operands: Vec<&'static Tensor>,
    room: Room,
}

impl Workspace {
    /// One in which a run fails rather than hold more than `bytes` of lists and text at once.
    pub fn within(bytes: usize) -> Self {
        Self { room: Room::new(bytes), ..Self::default() }
    }

    /// What a run in it may hold.
    pub fn room(&self) -> Room {
        self.room
    }

    /// The bytes that the buffers occupy.
    pub fn memory(&self) -> usize {
        self.buffers.iter().map(Tensor::memory).sum()
    }
}

struct Step {
    node: Node,
    kernel: Kernel,
    operands: Vec<Slot>,
    buffer: usize,
    inherits_absence: bool,
    /// Only for lists and text. A number in each row is too small to be worth counting.
    growth: Option<Growth>,
}

#[derive(Clone, Copy)]
struct Growth {
    least_row_bytes: usize,
    /// Whether its buffer holds the output of an earlier step.
    replaces: bool,
}

impl Step {
    #[inline]
    fn run(
        &self,
        operands: &[&Tensor],
        rows: usize,
        room: &mut Room,
        out: &mut Tensor,
    ) -> Result<()> {
        let Some(Growth { least_row_bytes, replaces }) = self.growth else {
            out.reset(self.node.ty(), rows);
            out.room = Room::new(usize::MAX);
            return (self.kernel)(operands, out);
        };
        if replaces {
            room.release(out);
        }
        room.check(rows.saturating_mul(least_row_bytes))?;
        out.reset(self.node.ty(), rows);
        out.fill_within(room, |out| (self.kernel)(operands, out))
    }
}

#[derive(Clone, Copy)]
enum Slot {
    Input(usize),
    Constant(usize),
    Buffer(usize),
}

impl Program {
    /// Compiles `outputs`, which must not wait on any analyzer. Equal nodes run once.
    pub fn compile(outputs: &[Node]) -> Result<Self> {
        let inputs = input_fields(outputs);
        if let Some(pair) = inputs.windows(2).find(|pair| pair[0].name == pair[1].name) {
            bail!(Graph, "'{}' is read as both {} and {}", pair[0].name, pair[0].ty, pair[1].ty);
        }
        let order = inputs_first(outputs);
        let mut uses_left: HashMap<NodeId, usize> = HashMap::default();
        for node in order.iter().flat_map(|node| node.inputs()).chain(outputs) {
            *uses_left.entry(node.id()).or_default() += 1;
        }

        let (mut constants, mut steps) = (Vec::new(), Vec::new());
        let mut slots: HashMap<NodeId, Slot> = HashMap::default();
        let mut buffers = Buffers::default();
        let kernels = prepare(&order);
        for (node, kernel) in order.into_iter().zip(kernels) {
            let slot = match node.kind() {
                NodeKind::Input(name) => {
                    Slot::Input(inputs.partition_point(|field| field.name < *name))
                }
                NodeKind::Constant(value) => {
                    constants.push(value.clone());
                    Slot::Constant(constants.len() - 1)
                }
                NodeKind::Apply(operator) => {
                    let kernel = kernel.expect("every operator has a kernel");
                    let (ty, in_use) = (node.ty(), buffers.count);
                    let buffer = buffers.claim(node);
                    let growth =
                        Growth { least_row_bytes: ty.least_row_bytes(), replaces: buffer < in_use };
                    steps.push(Step {
                        node: node.clone(),
                        kernel: kernel.map_err(|error| error.traced_at(node.origin()))?,
                        operands: node.inputs().iter().map(|input| slots[&input.id()]).collect(),
                        buffer,
                        inherits_absence: ty.nullable
                            && ty.is_ragged()
                            && !operator.marks_absent_rows(),
                        growth: (ty.rank() > 0 || ty.dtype.is_text()).then_some(growth),
                    });
                    Slot::Buffer(buffer)
                }
                NodeKind::Analyze(_) => bail!(Internal, "{node:?} has not been fitted"),
            };
            slots.insert(node.id(), slot);
            for input in node.inputs() {
                let left = uses_left.entry(input.id()).and_modify(|left| *left -= 1).or_default();
                if let (0, Slot::Buffer(buffer)) = (*left, slots[&input.id()]) {
                    buffers.release(input, buffer);
                }
            }
        }
        let outputs = outputs.iter().map(|output| slots[&output.id()]).collect();
        Ok(Self { inputs, constants, steps, outputs, buffer_count: buffers.count })
    }

    /// The raw columns to give [`run`](Self::run), in order of name.
    pub fn inputs(&self) -> &[Field] {
        &self.inputs
    }

    /// Roughly the bytes that the constants occupy, with the indexes that kernels build of them.
    pub fn memory(&self) -> usize {
        3 * self.constants.iter().map(|constant| constant.memory()).sum::<usize>()
    }

    /// Whether any step gives lists of varying length, which may be far larger than the inputs.
    pub fn makes_lists(&self) -> bool {
        self.steps.iter().any(|step| step.node.ty().is_ragged())
    }

    /// The fewest bytes of lists and text that a row takes on the way, and in the outputs.
    #[doc(hidden)]
    pub fn least_row_bytes(&self) -> (usize, usize) {
        let (mut widest, mut last) = (vec![0; self.buffer_count], vec![0; self.buffer_count]);
        for step in &self.steps {
            last[step.buffer] = step.growth.map_or(0, |growth| growth.least_row_bytes);
            widest[step.buffer] = widest[step.buffer].max(last[step.buffer]);
        }
        let outputs = self.outputs.iter().map(|slot| match *slot {
            Slot::Buffer(index) => std::mem::take(&mut last[index]),
            _ => 0,
        });
        let outputs = outputs.fold(0, usize::saturating_add);
        (widest.into_iter().fold(0, usize::saturating_add) - outputs, outputs)
    }

    /// Whether each output is a constant, which has one row however many are computed.
    pub fn constant_outputs(&self) -> impl Iterator<Item = bool> {
        self.outputs.iter().map(|slot| matches!(slot, Slot::Constant(_)))
    }

    /// Computes `rows` rows, where `input(i)` is the column of [`inputs`](Self::inputs)`[i]`.
    /// Gives the outputs in the order in which they were compiled.
    pub fn run<'a>(
        &'a self,
        workspace: &'a mut Workspace,
        rows: usize,
        input: impl Fn(usize) -> &'a Tensor + 'a,
    ) -> Result<impl ExactSizeIterator<Item = &'a Tensor> + 'a> {
        let mut room = workspace.room;
        let Workspace { buffers, operands: spare, .. } = workspace;
        buffers.resize_with(self.buffer_count, Tensor::default);
        for step in &self.steps {
            let (before, rest) = buffers.split_at_mut(step.buffer);
            let (out, after) = rest.split_first_mut().expect("a step's buffer exists");
            let mut operands: Vec<&Tensor> = std::mem::take(spare);
            operands.extend(step.operands.iter().map(|slot| match *slot {
                Slot::Input(index) => input(index),
                Slot::Constant(index) => &self.constants[index],
                Slot::Buffer(index) if index < step.buffer => &before[index],
                Slot::Buffer(index) => &after[index - step.buffer - 1],
            }));
            step.run(&operands, rows, &mut room, out).map_err(|error| blame(error, &step.node))?;
            debug_assert_eq!(
                out.values.len(),
                out.shape.count(out.shape.rank()),
                "{:?}",
                step.node
            );
            if step.inherits_absence {
                inherit_absence(step.node.inputs(), &operands, out);
            }
            *spare = emptied(operands);
        }
        let workspace = &*workspace;
        Ok((0..self.outputs.len()).map(move |at| self.output(at, workspace, &input)))
    }

    /// One of the outputs of the last [`run`](Self::run) with this `workspace` and `input`.
    #[inline]
    pub(crate) fn output<'a>(
        &'a self,
        at: usize,
        workspace: &'a Workspace,
        input: impl Fn(usize) -> &'a Tensor,
    ) -> &'a Tensor {
        match self.outputs[at] {
            Slot::Input(index) => input(index),
            Slot::Constant(index) => &self.constants[index],
            Slot::Buffer(index) => &workspace.buffers[index],
        }
    }
}

/// The same allocation, borrowing nothing: `collect` reuses a vector that it consumes.
#[inline]
fn emptied(mut operands: Vec<&Tensor>) -> Vec<&'static Tensor> {
    operands.clear();
    operands.into_iter().map(|_| unreachable!("it is empty")).collect()
}

/// The kernel of each operator. Indexing a large vocabulary is worth another thread, if the caller
/// has some: the global pool is left alone, since it would not survive a `fork`.
fn prepare(nodes: &[&Node]) -> Vec<Option<Result<Kernel>>> {
    let prepare = |node: &&Node| match node.kind() {
        NodeKind::Apply(operator) => Some(operator.kernel(node.inputs(), node.ty())),
        _ => None,
    };
    match rayon::current_thread_index() {
        Some(_) => nodes.par_iter().map(prepare).collect(),
        None => nodes.iter().map(prepare).collect(),
    }
}

/// Adds to an error the user's line behind `node` and the raw columns that feed it.
#[cold]
pub(crate) fn blame(error: Error, node: &Node) -> Error {
    let columns = input_fields([node]).into_iter().map(|field| field.name);
    error.traced_at(node.origin()).in_columns(columns.collect())
}

/// Marks as missing each empty row of `out` that was computed from a missing value.
fn inherit_absence(inputs: &[Node], operands: &[&Tensor], out: &mut Tensor) {
    let rows = out.rows();
    let fixed = out.shape.axes.iter().take_while(|axis| axis.size().is_some()).count();
    for (_, operand) in inputs.iter().zip(operands).filter(|(input, _)| !input.is_constant()) {
        if operand.absent.any() || operand.nulls.any() {
            for row in 0..rows {
                let items = out.shape.descendants(0..fixed + 1, row..row + 1);
                if items.is_empty() && operand.is_null_row(row) {
                    out.absent.set(row);
                }
            }
        }
    }
}

/// Hands each step a buffer that no later step still reads. A buffer keeps its storage and rank
/// from one use to the next, so that nothing in it is ever freed.
#[derive(Default)]
struct Buffers {
    count: usize,
    free: HashMap<(Storage, usize), Vec<usize>>,
}

impl Buffers {
    fn claim(&mut self, node: &Node) -> usize {
        self.free_like(node).pop().unwrap_or_else(|| {
            self.count += 1;
            self.count - 1
        })
    }

    fn release(&mut self, node: &Node, buffer: usize) {
        self.free_like(node).push(buffer);
    }

    fn free_like(&mut self, node: &Node) -> &mut Vec<usize> {
        self.free.entry((node.dtype().storage(), node.ty().rank())).or_default()
    }
}
