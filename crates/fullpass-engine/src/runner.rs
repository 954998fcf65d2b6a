//! A program that many workers run, each over buffers that it has used before.

use std::sync::Mutex;

use fullpass_core::{Field, FittedTransform, Node, Program, Result, Room, Tensor, Workspace, lock};

use crate::MemoryLimit;
use crate::filter::{Filter, Kept};
use crate::reading::Rows;
use crate::scan::Processed;

/// A program that makes lists runs on about this much of its largest column at a time, so that
/// what one step hands the next stays in the processor's cache. Rows are independent, so this
/// changes no result.
const SLICE_BYTES: usize = 64 << 10;

/// On fewer rows than this, calling the kernels would cost more than running them.
const MIN_SLICE_ROWS: usize = 64;

/// Steps that make so many times more than the inputs and outputs hold, as a large `one_hot` may,
/// make about this much at a time.
const WIDE_RATIO: usize = 8;
const WIDE_SLICE_BYTES: usize = 8 << 20;

pub struct Runner<'a> {
    program: &'a Program,
    filter: Filter,
    makes_lists: bool,
    /// The fewest bytes that a row takes on the way, and in the outputs.
    row_bytes: (usize, usize),
    limit: Option<MemoryLimit>,
    /// Fresh memory has to be zeroed by the system, which costs more than most kernels do.
    idle: Mutex<Vec<Buffers>>,
}

#[derive(Default)]
struct Buffers {
    workspace: Workspace,
    /// One slice of each input.
    inputs: Vec<Tensor>,
    /// The slices of each output, joined.
    outputs: Vec<Tensor>,
}

impl<'a> Runner<'a> {
    pub fn new(program: &'a Program) -> Self {
        let (filter, makes_lists) = (Filter::none(program), program.makes_lists());
        let row_bytes = program.least_row_bytes();
        Self { program, filter, makes_lists, row_bytes, limit: None, idle: Mutex::default() }
    }

    /// Runs `program` only on the rows that meet all of `conditions`.
    pub fn filtered(program: &'a Program, conditions: &[Node]) -> Result<Self> {
        Ok(Self { filter: Filter::new(conditions, program)?, ..Self::new(program) })
    }

    /// Runs a `transform` that [needs no more](crate::Engine::on_dataset) of its dataset.
    pub fn of(transform: &'a FittedTransform) -> Result<Self> {
        Self::filtered(transform.program(), transform.filters())
    }

    /// Keeps to `limit`, rather than to the machine's.
    pub fn within(self, limit: MemoryLimit) -> Self {
        Self { limit: Some(limit), ..self }
    }

    /// The columns that it reads, in order of name.
    pub fn inputs(&self) -> &[Field] {
        &self.filter.inputs
    }

    /// The bytes of fitted values that it holds.
    pub fn constants(&self) -> usize {
        self.program.memory() + self.filter.memory()
    }

    /// Runs the program on those of `rows` that are kept, and hands its outputs to `take`.
    pub fn run<T>(
        &self,
        rows: &Rows,
        take: impl FnOnce(&[&Tensor]) -> Result<T>,
    ) -> Result<Processed<T>> {
        self.run_kept(rows, |_, outputs| take(outputs))
    }

    /// [`run`](Self::run), for a `take` that must know which rows were kept. The result and any
    /// error still count every row, as the records of a file do.
    pub fn run_kept<T>(
        &self,
        rows: &Rows,
        take: impl FnOnce(&Kept, &[&Tensor]) -> Result<T>,
    ) -> Result<Processed<T>> {
        let kept = self.filter.apply(rows)?;
        let processed = self.run_all(&kept.rows, |outputs| take(&kept, outputs));
        let Processed { item, memory, .. } = processed.map_err(|error| kept.trace_back(error))?;
        let dropped_from = if kept.is_all() { 0 } else { rows.memory() };
        Ok(Processed { item, rows: rows.count() as u64, memory: memory + dropped_from })
    }

    fn run_all<T>(
        &self,
        rows: &Rows,
        take: impl FnOnce(&[&Tensor]) -> Result<T>,
    ) -> Result<Processed<T>> {
        let idle = lock(&self.idle).pop();
        let mut buffers = idle.unwrap_or_else(|| {
            let workspace = self.limit.unwrap_or_else(MemoryLimit::of_machine).workspace();
            Buffers { workspace, ..Buffers::default() }
        });
        let columns: Vec<_> = self.program.inputs().iter().map(|f| rows.column(&f.name)).collect();
        let slices = self.slices(&columns, rows.count(), buffers.workspace.room());
        let outputs: Vec<_> = if slices > 1 {
            buffers.run_in_slices(self.program, &columns, rows.count(), slices)?.iter().collect()
        } else {
            self.program.run(&mut buffers.workspace, rows.count(), |at| columns[at])?.collect()
        };
        let item = take(&outputs)?;
        let memory = rows.memory() + buffers.memory();
        lock(&self.idle).push(buffers);
        Ok(Processed { item, rows: rows.count() as u64, memory })
    }

    /// In how many slices to run `rows` rows of `columns`. The `room` has no say in a run that
    /// succeeds, so that the memory limit can change no result.
    fn slices(&self, columns: &[&Tensor], rows: usize, room: Room) -> usize {
        let (on_the_way, outputs) = self.row_bytes;
        let (on_the_way, outputs) = (on_the_way.saturating_mul(rows), outputs.saturating_mul(rows));
        // Outputs are joined, so if they cannot fit, one run says so soonest, and what they need.
        if outputs > room.bytes() {
            return 1;
        }
        let copied = outputs + columns.iter().map(|column| column.size()).sum::<usize>();
        let is_wide = on_the_way / WIDE_RATIO > copied;
        let for_width = if is_wide { (on_the_way / WIDE_SLICE_BYTES).min(rows) } else { 1 };
        let largest = columns.iter().map(|column| column.memory()).max().unwrap_or(0);
        let for_cache = (largest / SLICE_BYTES).min(rows / MIN_SLICE_ROWS);
        if self.makes_lists { for_width.max(for_cache) } else { for_width }
    }
}

impl Buffers {
    fn run_in_slices(
        &mut self,
        program: &Program,
        columns: &[&Tensor],
        rows: usize,
        slices: usize,
    ) -> Result<&[Tensor]> {
        let Self { workspace, inputs, outputs } = self;
        inputs.resize_with(columns.len(), Tensor::default);
        let (step, room) = (rows.div_ceil(slices), workspace.room());
        for start in (0..rows).step_by(step) {
            let range = start..rows.min(start + step);
            for (slice, column) in inputs.iter_mut().zip(columns) {
                slice.reset_like(column);
                slice.extend_rows(column, range.clone());
            }
            let computed = program.run(workspace, range.len(), |at| &inputs[at]);
            let computed = computed.map_err(|error| error.after_rows(start as u64))?;
            outputs.resize_with(computed.len(), Tensor::default);
            for ((output, slice), is_constant) in
                outputs.iter_mut().zip(computed).zip(program.constant_outputs())
            {
                if start == 0 {
                    output.reset_like(slice);
                }
                if start == 0 || !is_constant {
                    output.extend_rows(slice, 0..slice.rows());
                }
            }
            room.check(outputs.iter().map(Tensor::size).sum())?;
        }
        Ok(outputs)
    }

    fn memory(&self) -> usize {
        let tensors = self.inputs.iter().chain(&self.outputs);
        self.workspace.memory() + tensors.map(Tensor::memory).sum::<usize>()
    }
}
