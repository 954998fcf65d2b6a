//! Sets of characters.

use regex_syntax::hir::{
    Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind,
};

use super::parser::{Parsed, Parser};

impl Parser<'_> {
    /// The characters from `first` to `last`, in either case if the flags say so.
    pub(super) fn range(&self, first: char, last: char) -> ClassUnicode {
        self.signed(ClassUnicode::new([ClassUnicodeRange::new(first, last)]), false)
    }

    /// Takes what follows a `[`.
    pub(super) fn bracketed_class(&mut self) -> Parsed<ClassUnicode> {
        let is_negated = self.skip("^");
        // The first member may be a `]`.
        let mut class = self.member()?;
        while !self.skip("]") {
            class.union(&self.member()?);
        }
        Ok(self.signed(class, is_negated))
    }

    fn member(&mut self) -> Parsed<ClassUnicode> {
        if let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|s| s.split_once(":]")) {
            let plain = name.strip_prefix('^').unwrap_or(name);
            let class =
                posix_class(plain).ok_or_else(|| format!("there is no class [:{name}:]"))?;
            self.rest = rest;
            return Ok(self.signed(class, plain != name));
        }
        if let Some(class) = self.escaped_class()? {
            return Ok(class);
        }
        let first = self.character()?;
        let is_range = !self.rest.starts_with("-]") && self.skip("-");
        let last = if is_range { self.character()? } else { first };
        if last < first {
            return Err(format!("the range {first}-{last} is the wrong way round"));
        }
        Ok(self.range(first, last))
    }

    /// Takes a class such as `\d` or `\p{Greek}`, if one comes next.
    pub(super) fn escaped_class(&mut self) -> Parsed<Option<ClassUnicode>> {
        let &[b'\\', letter, ..] = self.rest.as_bytes() else { return Ok(None) };
        let members = match letter.to_ascii_lowercase() {
            b'd' => Some("[0-9]"),
            b's' => Some(r"[\t\n\f\r ]"),
            b'w' => Some("[0-9A-Za-z_]"),
            b'p' => None,
            _ => return Ok(None),
        };
        self.rest = &self.rest[2..];
        let (class, is_negated) = match members.and_then(library_class) {
            Some(class) => (class, false),
            None => self.property()?,
        };
        Ok(Some(self.signed(class, is_negated != letter.is_ascii_uppercase())))
    }

    /// Takes what follows a `\p`, and tells whether a `^` negates it.
    fn property(&mut self) -> Parsed<(ClassUnicode, bool)> {
        let parts = match self.rest.strip_prefix('{') {
            Some(braced) => braced.split_once('}'),
            None => self.rest.split_at_checked(1),
        };
        let (name, rest) = parts.ok_or(r"\p must be followed by a letter or a {name}")?;
        self.rest = rest;
        let plain = name.strip_prefix('^').unwrap_or(name);
        let class =
            unicode_class(plain).ok_or_else(|| format!("there is no class \\p{{{name}}}"))?;
        Ok((class, plain != name))
    }

    /// Case is folded first, so that a negated class matches neither case.
    fn signed(&self, mut class: ClassUnicode, is_negated: bool) -> ClassUnicode {
        if self.flags.ignore_case {
            class.case_fold_simple();
        }
        if is_negated {
            class.negate();
        }
        class
    }
}

fn posix_class(name: &str) -> Option<ClassUnicode> {
    regex_syntax::ast::ClassAsciiKind::from_name(name)?;
    library_class(&format!("[[:{name}:]]"))
}

/// A general category such as `Lu`, or a script such as `Old_Italic`.
fn unicode_class(name: &str) -> Option<ClassUnicode> {
    let is_name = name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    match name {
        "Any" => library_class(r"\p{Any}"),
        // RE2 knows no unassigned characters, and surrogates are not characters here.
        "C" => library_class(r"[\p{C}--\p{Cn}]"),
        "Cs" => Some(ClassUnicode::empty()),
        _ if !is_name
            || name == "Cn"
            || !name.ends_with(|last: char| last.is_ascii_lowercase()) && name.len() > 1 =>
        {
            None
        }
        _ if name.len() <= 2 && name != "Yi" => library_class(&format!(r"\p{{gc={name}}}")),
        _ => library_class(&format!(r"\p{{sc={name}}}")),
    }
}

/// The class that Rust's own syntax spells as `pattern`.
pub(in crate::ops::text) fn library_class(pattern: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(pattern).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(only) => {
            let only = str::from_utf8(&only.0).ok()?.chars();
            Some(ClassUnicode::new(only.map(|only| ClassUnicodeRange::new(only, only))))
        }
        _ => None,
    }
}

/// What `.` matches.
pub(super) fn any_character(with_newline: bool) -> Hir {
    let mut class = ClassUnicode::new((!with_newline).then(|| ClassUnicodeRange::new('\n', '\n')));
    class.negate();
    characters(class)
}

/// What matches one character of `class`.
///
/// Where a class holds all that is beyond ASCII, RE2 takes any lead byte with the right number of
/// continuation bytes, so it also matches surrogates and overlong forms.
pub(super) fn characters(mut class: ClassUnicode) -> Hir {
    let beyond_ascii = ClassUnicode::new([ClassUnicodeRange::new('\u{80}', char::MAX)]);
    let mut lacking = beyond_ascii.clone();
    lacking.difference(&class);
    if !lacking.ranges().is_empty() {
        return Hir::class(Class::Unicode(class));
    }
    class.difference(&beyond_ascii);
    let bytes =
        |(low, high)| Hir::class(Class::Bytes(ClassBytes::new([ClassBytesRange::new(low, high)])));
    let sequences =
        [((0xC2, 0xDF), 1), ((0xE0, 0xEF), 2), ((0xF0, 0xF4), 3)].map(|(lead, more)| {
            let ranges = std::iter::once(lead).chain(std::iter::repeat_n((0x80, 0xBF), more));
            Hir::concat(ranges.map(bytes).collect())
        });
    Hir::alternation(sequences.into_iter().chain([Hir::class(Class::Unicode(class))]).collect())
}
