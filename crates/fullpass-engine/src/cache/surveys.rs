//! What each file shows of its columns' types, so that inferring a schema reads it only once.

use std::sync::Arc;

use fullpass_core::{Result, catch_panic};
use fullpass_io::{Input, Piece, Pieces, Survey};

use super::key::Key;
use super::shelf::Shelf;
use crate::Engine;

/// The samples and surveys of some inputs, through the cache if there is one.
pub struct Surveys<'a> {
    inputs: &'a [Arc<dyn Input>],
    shelves: Vec<Option<Arc<Shelf>>>,
}

impl<'a> Surveys<'a> {
    pub fn new(engine: &Engine, inputs: &'a [Arc<dyn Input>]) -> Result<Self> {
        Ok(Self { inputs, shelves: engine.shelves(inputs)? })
    }

    /// See [`Input::sample`].
    pub fn sample(&self, file: usize) -> Result<Survey> {
        let key = Key::of(&"sample");
        match self.cached(file, key) {
            Some(sample) => Ok(sample),
            None => self.inputs[file].sample().inspect(|sample| self.store(file, key, sample)),
        }
    }

    /// Keeps a sample that this fit does not need. As files come and go, a later one may.
    pub fn sample_ahead(&self, file: usize) {
        let shelf = self.shelves[file].as_ref();
        if shelf.is_some_and(|shelf| shelf.is_writable() && !shelf.has(Key::of(&"sample"))) {
            // Whatever is wrong with the file, reading it will tell.
            drop(catch_panic(|| self.sample(file)));
        }
    }

    /// See [`Input::survey`]. Give what the pieces add up to to [`keep`](Self::keep).
    pub fn survey(&self, file: usize) -> Result<Pieces<Survey>> {
        let input = &self.inputs[file];
        let Some(survey) = self.cached(file, Key::of(&"survey")) else { return input.survey() };
        let whole = Piece { size: input.size(), decode: Box::new(|| Ok(survey)) };
        Ok(Box::new(std::iter::once(Ok(whole))))
    }

    pub fn keep(&self, file: usize, survey: &Survey) {
        self.store(file, Key::of(&"survey"), survey);
    }

    fn cached(&self, file: usize, key: Key) -> Option<Survey> {
        self.shelves[file].as_ref()?.value(key)
    }

    fn store(&self, file: usize, key: Key, survey: &Survey) {
        let shelf = self.shelves[file].as_ref().filter(|shelf| !shelf.has(key));
        if let Some(mut recorder) = shelf.and_then(|shelf| shelf.record()) {
            recorder.value(key, survey);
            recorder.finish();
        }
    }
}
