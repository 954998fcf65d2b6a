//! What the SavedModel of a tf.Transform output does with each of its vocabulary files.
//!
//! The files hold only tokens. The number of buckets that follow them, whether a frequency comes
//! first and the columns that are looked up are all in the graph.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use fullpass_core::{Result, bail, error};
use prost::Message;

use super::messages::{Function, MetaGraph, Object, Operation, SavedModel, Structure, Trace};

/// Far more than any function has, so that calls that never end are refused.
const MAX_CALLS: usize = 100_000;

/// The `value_index` of a table whose values are line numbers.
const LINE_NUMBER: i64 = -1;

/// How the tables of one file are used.
#[derive(Debug, Default)]
pub struct Usage {
    pub columns: BTreeSet<String>,
    pub buckets: u32,
    pub has_score: bool,
}

/// By the name of the file.
pub fn usage(saved_model: &[u8]) -> Result<BTreeMap<String, Usage>> {
    let saved = SavedModel::decode(saved_model);
    let saved = saved.map_err(|cause| error!(Data, "not a valid SavedModel: {cause}"))?;
    let Some(graph) = saved.meta_graphs.first() else { bail!(Data, "this SavedModel is empty") };
    let functions = graph.graph.library.functions.iter().map(|f| (&*f.signature.name, f));
    let model = Model { graph, functions: functions.collect() };
    let Some((function, trace)) = model.method(0, "transform_fn") else {
        bail!(
            Usage,
            "this SavedModel has no transform_fn, as one written with force_tf_compat_v1 has not, \
             so its OOV buckets cannot be found; write it again with TensorFlow 2's behaviour"
        );
    };

    let mut calls = vec![(function, model.arguments(function, trace))];
    let mut tables: BTreeMap<u32, Usage> = BTreeMap::new();
    for _ in 0..MAX_CALLS {
        let Some((function, arguments)) = calls.pop() else { return Ok(model.by_file(tables)) };
        let call = Call::new(function, arguments);
        for operation in &function.operations {
            call.note(operation, &mut tables)?;
            for &callee in operation.callees().filter_map(|name| model.functions.get(name)) {
                // A branch takes the inputs after the condition, so they line up from the end.
                let names = callee.signature.arguments.iter().rev().map(|argument| &*argument.name);
                let values = operation.sources().rev().map(|source| call.behind(source));
                calls.push((callee, names.zip(values).collect()));
            }
        }
    }
    bail!(Data, "this SavedModel makes more than {MAX_CALLS} calls")
}

/// What a tensor is computed from.
#[derive(Clone, Default)]
struct Behind<'a> {
    columns: BTreeSet<&'a str>,
    /// Saved objects, such as tables.
    objects: BTreeSet<u32>,
}

type Arguments<'a> = HashMap<&'a str, Behind<'a>>;

struct Model<'a> {
    graph: &'a MetaGraph,
    functions: HashMap<&'a str, &'a Function>,
}

impl<'a> Model<'a> {
    fn object(&self, object: u32) -> Option<&'a Object> {
        self.graph.objects.nodes.get(object as usize)
    }

    fn method(&self, object: u32, name: &str) -> Option<(&'a Function, &'a Trace)> {
        let child = self.object(object)?.children.iter().find(|child| child.name == name)?;
        let child = self.object(child.node)?;
        let name = &child.function.as_ref().or(child.bare_function.as_ref())?.name;
        Some((self.functions.get(&**name)?, self.graph.objects.traces.get(name)?))
    }

    /// The tensors of the inputs come first, by name, and then the captured objects.
    fn arguments(&self, function: &'a Function, trace: &'a Trace) -> Arguments<'a> {
        let names = || function.signature.arguments.iter().map(|argument| &*argument.name);
        let captured = |&object| Behind { objects: [object].into(), ..Behind::default() };
        let mut arguments: Arguments<'_> =
            names().rev().zip(trace.captures.iter().rev().map(captured)).collect();

        let first = |nest: &'a Structure| nest.tuple.as_ref()?.items.first();
        let inputs = first(&trace.parameters).and_then(first).and_then(|nest| nest.dict.as_ref());
        let inputs = || inputs.iter().flat_map(|dict| &dict.items);
        let width = |nest: &Structure| nest.composite.as_ref().map_or(1, |of| of.tensors as usize);
        // Older versions do not say how many tensors a sparse input has. The columns stay unknown.
        if inputs().map(|(_, nest)| width(nest)).sum::<usize>() + arguments.len() == names().len() {
            let columns =
                inputs().flat_map(|(name, nest)| std::iter::repeat_n(&**name, width(nest)));
            let input = |column| Behind { columns: [column].into(), ..Behind::default() };
            arguments.extend(names().zip(columns.map(input)));
        }
        arguments
    }

    fn by_file(&self, tables: BTreeMap<u32, Usage>) -> BTreeMap<String, Usage> {
        let mut files: BTreeMap<String, Usage> = BTreeMap::new();
        for (table, used) in tables {
            if let Some((file, has_score)) = self.file_of(table) {
                let all = files.entry(file.to_owned()).or_default();
                all.columns.extend(used.columns);
                all.buckets = all.buckets.max(used.buckets);
                all.has_score |= has_score;
            }
        }
        files
    }

    /// The file whose positions `table` gives, and whether its entries begin with a score. A text
    /// file is read by the table itself, and a file of records by a dataset that it captures.
    fn file_of(&self, table: u32) -> Option<(&'a str, bool)> {
        let (initialize, trace) = self.method(table, "_initialize")?;
        let captured = || trace.captures.iter().copied().filter(|&object| object != table);
        let datasets: Vec<_> =
            captured().filter_map(|dataset| self.method(dataset, "_create_resource")).collect();
        let of_datasets = datasets.iter().flat_map(|(_, trace)| trace.captures.iter().copied());
        let asset = captured().chain(of_datasets).find_map(|at| self.object(at)?.asset.as_ref())?;

        let mut pending: Vec<&Function> = datasets.iter().map(|(create, _)| *create).collect();
        let (mut seen, mut has_score) = (HashSet::default(), false);
        pending.push(initialize);
        while let Some(function) = pending.pop() {
            for operation in &function.operations {
                if operation.integer("value_index").is_some_and(|index| index != LINE_NUMBER) {
                    return None;
                }
                has_score |=
                    operation.integer("key_index") == Some(1) || operation.kind == "StringSplitV2";
                let callees = operation.callees().filter(|&name| seen.insert(name));
                pending.extend(callees.filter_map(|name| self.functions.get(name)));
            }
        }
        Some((&self.graph.asset_files.get(asset.file as usize)?.name, has_score))
    }
}

/// One call of a function.
struct Call<'a> {
    operations: HashMap<&'a str, &'a Operation>,
    arguments: Arguments<'a>,
}

impl<'a> Call<'a> {
    fn new(function: &'a Function, arguments: Arguments<'a>) -> Self {
        Self {
            operations: function.operations.iter().map(|op| (&*op.name, op)).collect(),
            arguments,
        }
    }

    fn behind(&self, source: &'a str) -> Behind<'a> {
        let (mut found, mut seen, mut pending) =
            (Behind::default(), HashSet::default(), vec![source]);
        while let Some(source) = pending.pop() {
            if let Some(argument) = self.arguments.get(source) {
                found.columns.extend(&argument.columns);
                found.objects.extend(&argument.objects);
            } else if let Some(operation) = self.operations.get(source) {
                pending.extend(operation.sources().filter(|&source| seen.insert(source)));
            }
        }
        found
    }

    /// Notes a lookup, or the sum of a table's size and a hash that gives a bucket's id.
    fn note(&self, operation: &'a Operation, tables: &mut BTreeMap<u32, Usage>) -> Result<()> {
        let sources: Vec<&str> = operation.sources().collect();
        let operand = |kind: &str| {
            let mut operands = sources.iter().filter_map(|source| self.operations.get(source));
            operands.find(|operand| operand.kind.starts_with(kind))
        };
        match (&*operation.kind, &sources[..]) {
            ("LookupTableFindV2", &[table, keys, ..]) => {
                let columns = self.behind(keys).columns;
                for table in self.behind(table).objects {
                    let names = columns.iter().map(|&name| name.to_owned());
                    tables.entry(table).or_default().columns.extend(names);
                }
            }
            ("Add" | "AddV2", _)
                if let Some(size) = operand("LookupTableSize")
                    && let Some(hash) = operand("StringToHashBucket") =>
            {
                let count = hash.integer("num_buckets").and_then(|count| u32::try_from(count).ok());
                let count =
                    count.ok_or_else(|| error!(Data, "a table has too many OOV buckets"))?;
                for table in self.behind(&size.name).objects {
                    let usage = tables.entry(table).or_default();
                    usage.buckets = usage.buckets.max(count);
                }
            }
            _ => {}
        }
        Ok(())
    }
}
