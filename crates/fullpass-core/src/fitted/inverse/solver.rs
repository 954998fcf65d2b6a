//! Walking from an output down to one raw column, undoing each step on the way.

use std::collections::BTreeSet;
use std::slice;

use super::Given;
use super::obstacle::Obstacle;
use super::varying::{Varying, raw_columns};
use crate::graph::{NodeKind, Property, substitute};
use crate::ops::inverses::nearer;
use crate::ops::math::{broadcast, cast, choose};
use crate::{DType, Expr, Node, Origin, Result, Value, bail};

/// Each choice within a branch of another may double the work.
const MOST_NESTED_CHOICES: usize = 6;

/// The values of the raw `column` for which `output` is `value`.
pub fn solve(output: &Node, value: &Expr, column: &Node, given: &Given) -> Result<Expr, Obstacle> {
    let mut solver = Solver { given, lacking: BTreeSet::new() };
    let undone = solver.descend(output, value, column, 0)?;
    if solver.lacking.is_empty() { Ok(undone) } else { Err(Obstacle::Needs(solver.lacking)) }
}

struct Solver<'a> {
    given: &'a Given,
    /// The raw columns that the solution so far uses, and that are not given.
    lacking: BTreeSet<String>,
}

/// A node whose value is known, on the way down.
struct Place<'a> {
    node: &'a Node,
    value: Expr,
    varying: &'a Varying<'a>,
    choices: usize,
}

/// A node that is nearer to the goal, and its value.
type Step<'a> = Result<(&'a Node, Expr), Obstacle>;

impl Solver<'_> {
    /// The value of `goal` for which `root` is `value`.
    fn descend(
        &mut self,
        root: &Node,
        value: &Expr,
        goal: &Node,
        choices: usize,
    ) -> Result<Expr, Obstacle> {
        let varying = &Varying::between(goal, root);
        let mut place = Place { node: root, value: value.clone(), varying, choices };
        while place.node.id() != goal.id() {
            let origin = place.node.origin().cloned();
            (place.node, place.value) = Origin::scope(origin, || self.step(&place))?;
        }
        Ok(place.value)
    }

    fn step<'a>(&mut self, place: &Place<'a>) -> Step<'a> {
        let Place { node, varying, .. } = *place;
        let (inputs, operands) = (node.inputs(), varying.operands(node).collect::<Vec<_>>());
        let unchanged = |input: &'a Node| match varying.contains(input) {
            true if input.ty().dims == node.ty().dims => Ok((input, place.value.clone())),
            _ => Err(place.lossy()),
        };
        match (Property::of(node), &operands[..]) {
            (_, []) => Err(place.lossy()),
            (Some(Property::Stretches), _) => unchanged(&inputs[0]),
            (Some(Property::Chooses), [0, ..]) => match Property::of(unstretched(&inputs[0])) {
                // What takes the place of a gap stays there.
                Some(Property::Flags { missing }) => unchanged(&inputs[1 + usize::from(missing)]),
                _ => self.by_cases(place).map_err(|_| place.lossy()),
            },
            (Some(Property::Chooses), _) => self.by_condition(place),
            (_, &[at]) => {
                let undone = self.ask_operator(place, at).ok().flatten();
                Ok((&inputs[at], undone.ok_or_else(|| place.lossy())?))
            }
            _ => self.by_cases(place).map_err(|_| Obstacle::Entangled(node.clone())),
        }
    }

    fn ask_operator(&mut self, place: &Place<'_>, at: usize) -> Result<Option<Expr>> {
        let NodeKind::Apply(operator) = place.node.kind() else { return Ok(None) };
        let inputs = place.node.inputs().iter().enumerate().map(|(position, input)| {
            if position == at { Ok(input.clone().into()) } else { self.known(place, input) }
        });
        operator.inverse(&inputs.collect::<Result<Vec<_>>>()?, at, &place.value)
    }

    /// Undoes a choice whose condition is known. Where it takes a value from elsewhere, that says
    /// nothing of the goal.
    fn by_condition<'a>(&mut self, place: &Place<'a>) -> Step<'a> {
        let (inputs, (fork, _)) = (place.node.inputs(), place.varying.region(place.node));
        let mut branch = |branch| match place.varying.contains(branch) {
            true => self.descend(branch, &place.value, fork, place.deeper()?),
            false => Expr::literal(Value::Null).map_err(|_| place.lossy()),
        };
        let (a, b) = (branch(&inputs[1])?, branch(&inputs[2])?);
        let undone = self.known(place, &inputs[0]).and_then(|condition| choose(&condition, &a, &b));
        Ok((fork, undone.map_err(|_| place.lossy())?))
    }

    /// Undoes a function that has two pieces, by undoing each and seeing which leads back.
    fn by_cases<'a>(&mut self, place: &Place<'a>) -> Step<'a> {
        let (fork, region) = place.varying.region(place.node);
        let has_pieces = region.into_iter().filter_map(|node| {
            let NodeKind::Apply(operator) = node.kind() else { return None };
            let inputs: Vec<Expr> = node.inputs().iter().cloned().map(Expr::from).collect();
            let [a, b] = operator.pieces(&inputs).ok()??.map(|piece| broadcast(&piece, &inputs[0]));
            place.varying.contains(&inputs[0]).then_some((node, [a.ok()?, b.ok()?]))
        });
        // Those that one value decides, such as its sign and its size, change together.
        let mut splits: Vec<_> = has_pieces.collect();
        let decider = splits.first().ok_or_else(|| place.lossy())?.0.inputs()[0].id();
        splits.retain(|(node, _)| node.inputs()[0].id() == decider);
        let mut case = |side: usize| {
            let replace = |node: &Node| {
                let (_, pieces) = splits.iter().find(|(split, _)| split.id() == node.id())?;
                Some(pieces[side].node().clone())
            };
            let root = substitute(slice::from_ref(place.node), replace).ok()?.remove(0);
            let guess = self.descend(&root, &place.value, fork, place.deeper().ok()?).ok()?;
            let dtype = if fork.dtype().is_float() { fork.dtype() } else { DType::Float64 };
            let narrowed = cast(&guess, dtype).ok()?;
            let result =
                self.computed(place.node, |node| node.id() == fork.id(), &narrowed).ok()?;
            Some([guess, result])
        };
        let cases = case(0).and_then(|first| Some([first, case(1)?]));
        let undone = cases.and_then(|cases| nearer(&place.value, cases).ok());
        Ok((fork, undone.ok_or_else(|| place.lossy())?))
    }

    /// `node`, which does not vary. The value at hand has any shape that it takes from one that does.
    fn known(&mut self, place: &Place<'_>, node: &Node) -> Result<Expr> {
        self.computed(unstretched(node), |node| place.varying.contains(node), &place.value)
    }

    /// `root` as computed from the columns that are given, with `value` for the nodes to `replace`.
    fn computed(
        &mut self,
        root: &Node,
        replace: impl Fn(&Node) -> bool,
        value: &Expr,
    ) -> Result<Expr> {
        if root.needs_dataset() {
            bail!(Usage, "a value that is never saved cannot help to undo another");
        }
        let lacking =
            raw_columns(root, &replace).into_iter().filter(|&name| !self.given.contains_key(name));
        self.lacking.extend(lacking.map(str::to_owned));
        let replacement = |node: &Node| match replace(node) {
            true => Some(value.node().clone()),
            false => self.given.get(node.input_name()?).cloned(),
        };
        Ok(substitute(slice::from_ref(root), replacement)?.remove(0).into())
    }
}

impl Place<'_> {
    fn lossy(&self) -> Obstacle {
        Obstacle::Lossy(self.node.clone())
    }

    /// The depth of a branch of this choice.
    fn deeper(&self) -> Result<usize, Obstacle> {
        (self.choices < MOST_NESTED_CHOICES).then_some(self.choices + 1).ok_or_else(|| self.lossy())
    }
}

/// What `node` repeats to match the shape of another.
fn unstretched(mut node: &Node) -> &Node {
    while Property::of(node) == Some(Property::Stretches) {
        node = &node.inputs()[0];
    }
    node
}
