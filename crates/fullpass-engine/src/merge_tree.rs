//! Merging a sequence of states in a tree whose shape depends only on their number.

use fullpass_core::Result;

use crate::state::State;

/// One state for each of some analyzers.
pub type States<'a> = Vec<State<'a>>;

/// Merges neighbours in pairs, then pairs of pairs, holding one state for each height.
#[derive(Default)]
pub struct MergeTree<'a> {
    subtrees: Vec<(u32, States<'a>)>,
}

impl<'a> MergeTree<'a> {
    pub fn push(&mut self, mut states: States<'a>) -> Result<()> {
        let mut height = 0;
        while let Some((_, earlier)) = self.subtrees.pop_if(|(other, _)| *other == height) {
            states = merge(earlier, states)?;
            height += 1;
        }
        self.subtrees.push((height, states));
        Ok(())
    }

    /// The merge of all that was pushed, if anything was.
    pub fn finish(self) -> Result<Option<States<'a>>> {
        self.subtrees.into_iter().try_rfold(None, |later, (_, earlier)| match later {
            Some(later) => merge(earlier, later).map(Some),
            None => Ok(Some(earlier)),
        })
    }
}

fn merge<'a>(mut earlier: States<'a>, later: States<'a>) -> Result<States<'a>> {
    earlier.iter_mut().zip(later).try_for_each(|(state, later)| state.merge(later))?;
    Ok(earlier)
}
