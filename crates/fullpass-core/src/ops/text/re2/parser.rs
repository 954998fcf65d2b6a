//! Alternatives, groups, flags and repetition.

use regex_syntax::hir::{Capture, Dot, Hir, HirKind, Look, Repetition};

use super::class::{any_character, characters};

const MAX_REPEATS: u32 = 1000;
/// The engine compiles by recursion, so nesting must stay well within a thread's stack.
const MAX_NESTING: usize = 100;

/// What was parsed, or why the pattern is refused.
pub(super) type Parsed<T> = Result<T, String>;

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub(super) ignore_case: bool,
    multi_line: bool,
    dot_matches_newline: bool,
    ungreedy: bool,
}

#[derive(Default)]
pub(super) struct Parser<'a> {
    pub(super) rest: &'a str,
    pub(super) flags: Flags,
    captures: u32,
}

pub(super) fn parse(pattern: &str) -> Parsed<Hir> {
    let mut parser = Parser { rest: pattern, ..Parser::default() };
    let tree = parser.alternatives(0)?;
    if parser.rest.is_empty() { Ok(tree) } else { Err("a ) closes nothing".into()) }
}

impl Parser<'_> {
    /// Takes the next character.
    pub(super) fn take(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// Takes `prefix` if it comes next.
    pub(super) fn skip(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn alternatives(&mut self, depth: usize) -> Parsed<Hir> {
        let mut branches = vec![self.sequence(depth)?];
        while self.skip("|") {
            branches.push(self.sequence(depth)?);
        }
        Ok(Hir::alternation(branches))
    }

    fn sequence(&mut self, depth: usize) -> Parsed<Hir> {
        let (mut items, mut after_repetition, mut stacked) = (Vec::new(), false, 0);
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            if let Some(bounds) = self.bounds() {
                let item = items.pop().ok_or("a repetition has nothing to repeat")?;
                stacked += 1;
                if after_repetition || stacked > 2 {
                    return Err("a repetition cannot directly follow another".into());
                }
                items.push(self.repeat(item, bounds)?);
                after_repetition = true;
            } else {
                let before = items.len();
                self.item(depth, &mut items)?;
                stacked = if items.len() > before { 0 } else { stacked };
                after_repetition = false;
            }
        }
        Ok(Hir::concat(items))
    }

    /// Appends what the next piece of the pattern matches. Flags add nothing; `\Q` may add much.
    fn item(&mut self, depth: usize, items: &mut Vec<Hir>) -> Parsed<()> {
        let Flags { multi_line, dot_matches_newline, .. } = self.flags;
        if self.skip("(") {
            items.extend(self.group(depth + 1)?);
        } else if self.skip(r"\Q") {
            let (text, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
            items.extend(text.chars().map(|literal| characters(self.range(literal, literal))));
            self.rest = rest;
        } else if let Some(class) = self.escaped_class()? {
            items.push(characters(class));
        } else if let Some(look) = self.assertion(multi_line) {
            items.push(Hir::look(look));
        } else if self.skip("[") {
            items.push(characters(self.bracketed_class()?));
        } else if self.skip(".") {
            items.push(any_character(dot_matches_newline));
        } else if self.skip(r"\C") {
            items.push(Hir::dot(Dot::AnyByte));
        } else {
            let literal = self.character()?;
            items.push(characters(self.range(literal, literal)));
        }
        Ok(())
    }

    fn assertion(&mut self, multi_line: bool) -> Option<Look> {
        let spellings = [
            ("^", if multi_line { Look::StartLF } else { Look::Start }),
            ("$", if multi_line { Look::EndLF } else { Look::End }),
            (r"\A", Look::Start),
            (r"\z", Look::End),
            (r"\b", Look::WordAscii),
            (r"\B", Look::WordAsciiNegate),
        ];
        spellings.into_iter().find(|(spelling, _)| self.skip(spelling)).map(|(_, look)| look)
    }

    /// What follows a `(`, or `None` if it only sets flags for the rest of the enclosing group.
    fn group(&mut self, depth: usize) -> Parsed<Option<Hir>> {
        if depth > MAX_NESTING {
            return Err(format!("groups nest more than {MAX_NESTING} deep"));
        }
        if ["?=", "?!", "?<=", "?<!"].iter().any(|opening| self.rest.starts_with(opening)) {
            return Err("there is no look-ahead or look-behind".into());
        }
        let outer_flags = self.flags;
        let is_capture = self.group_name()? || !self.skip("?");
        if !is_capture && self.set_flags()? == ')' {
            return Ok(None);
        }
        self.captures += u32::from(is_capture);
        let index = self.captures;
        let body = self.alternatives(depth)?;
        if !self.skip(")") {
            return Err("a ( is never closed".into());
        }
        self.flags = outer_flags;
        Ok(Some(match is_capture {
            true => Hir::capture(Capture { index, name: None, sub: Box::new(body) }),
            false => body,
        }))
    }

    /// Takes a group's name, if it has one. Rewrites refer to groups only by number.
    fn group_name(&mut self) -> Parsed<bool> {
        if !self.skip("?P<") && !self.skip("?<") {
            return Ok(false);
        }
        let is_word = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let named = self.rest.split_once('>').filter(|(name, _)| !name.is_empty() && is_word(name));
        self.rest = named.ok_or("a group's name must be a word between < and >")?.1;
        Ok(true)
    }

    /// Applies flags such as `i-s`, and returns the `:` or `)` that ends them.
    fn set_flags(&mut self) -> Parsed<char> {
        let mut value = true;
        loop {
            match self.take() {
                Some('i') => self.flags.ignore_case = value,
                Some('m') => self.flags.multi_line = value,
                Some('s') => self.flags.dot_matches_newline = value,
                Some('U') => self.flags.ungreedy = value,
                Some('-') if value && !self.rest.starts_with([':', ')']) => value = false,
                Some(end @ (':' | ')')) => return Ok(end),
                _ => return Err("(? must be followed by a name or the flags i, m, s and U".into()),
            }
        }
    }

    /// Takes the least and most repeats, if they come next. Any other `{` is a literal.
    fn bounds(&mut self) -> Option<(u32, Option<u32>)> {
        let symbols = [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))];
        if let Some((_, bounds)) = symbols.into_iter().find(|(symbol, _)| self.skip(symbol)) {
            return Some(bounds);
        }
        let (counts, rest) = self.rest.strip_prefix('{')?.split_once('}')?;
        let count = |digits: &str| {
            let is_plain = digits == "0" || !digits.starts_with(['0', '+']);
            digits.parse::<u32>().ok().filter(|_| is_plain && digits.len() < 10)
        };
        let bounds = match counts.split_once(',').unwrap_or((counts, counts)) {
            (min, "") => (count(min)?, None),
            (min, max) => (count(min)?, Some(count(max)?)),
        };
        self.rest = rest;
        Some(bounds)
    }

    fn repeat(&mut self, item: Hir, (min, max): (u32, Option<u32>)) -> Parsed<Hir> {
        if max.is_some_and(|max| max < min) {
            return Err("a repetition's bounds are the wrong way round".into());
        }
        if max.unwrap_or(min).saturating_mul(copies(&item)) > MAX_REPEATS {
            return Err(format!("nothing can repeat more than {MAX_REPEATS} times"));
        }
        let greedy = self.skip("?") == self.flags.ungreedy;
        Ok(Hir::repetition(Repetition { min, max, greedy, sub: Box::new(item) }))
    }
}

/// How many times counted repetitions copy the most copied part of `tree`.
fn copies(tree: &Hir) -> u32 {
    let inner = tree.kind().subs().iter().map(copies).max().unwrap_or(1);
    match tree.kind() {
        HirKind::Repetition(repetition) => inner * repetition.max.unwrap_or(repetition.min).max(1),
        _ => inner,
    }
}
