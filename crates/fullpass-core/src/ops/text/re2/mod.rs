//! Regular expressions with the syntax and meanings of RE2, which TensorFlow uses.
//!
//! Rust's own syntax differs in many small ways: its `\w` is Unicode, `[` nests within a class,
//! a lone `{` is an error and `\Q` is unknown. So a pattern is parsed here, straight into the tree
//! that the matching engine compiles.

mod class;
mod escape;
mod parser;

use regex_automata::meta::Regex;
use regex_syntax::hir::{Hir, Look};

pub(super) use self::class::library_class;
use crate::{Result, error, quoted};

/// Compiles `pattern` to be searched for.
pub(super) fn compile(pattern: &str) -> Result<Regex> {
    build(pattern, |tree| tree)
}

/// Compiles `pattern` to match only a whole string.
pub(super) fn compile_anchored(pattern: &str) -> Result<Regex> {
    build(pattern, |tree| Hir::concat(vec![Hir::look(Look::Start), tree, Hir::look(Look::End)]))
}

fn build(pattern: &str, wrap: impl FnOnce(Hir) -> Hir) -> Result<Regex> {
    const MAX_COMPILED_BYTES: usize = 64 << 20;
    let invalid = |why: &str| {
        error!(Graph, "{} is not a valid RE2 pattern: {why}", quoted(pattern.as_bytes()))
    };
    let tree = wrap(parser::parse(pattern).map_err(|why| invalid(&why))?);
    let config = Regex::config().utf8_empty(false).nfa_size_limit(Some(MAX_COMPILED_BYTES));
    Regex::builder().configure(config).build_from_hir(&tree).map_err(|_| invalid("it is too large"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_mean_what_they_mean_to_re2() {
        for (pattern, matching, other) in [
            (r"\w\d\s", "a1\u{c}", "é1 "),
            (r"[^\S]", " ", "\u{b}"),
            (r"a\b.", "aé", "ab"),
            (r"\Qa.*\E+", "a.**", "ab"),
            (r"\pN\p{Greek}\P{^Lu}", "٣αÉ", "3aE"),
            (r"\pC", "\u{1}", "\u{378}"),
            (r"{a{,2}b{01}}", "{a{,2}b{01}}", "{ab}"),
            (r"[[a&&~~]+", "[&~a", "]"),
            (r"[]a-c-e]+", "]b-e", "d"),
            (r"[[:^alpha:][:upper:]]+", "A1é", "a"),
            (r"\101\x42\x{43}\0\<", "ABC\0<", "ABC0<"),
            (r"(?i)[^k]é", "aÉ", "\u{212a}é"),
            (r"(a(?i)b|c)d", "Cd", "cD"),
            (r"(?s:.).", "\na", "\n\n"),
            ("(?m)a$\n^b{2,}", "a\nbbb", "a\nb"),
            (r"(?P<x>a)(?<y>b)?|", "", "b"),
        ] {
            let regex = compile_anchored(pattern).unwrap();
            assert!(regex.is_match(matching) && !regex.is_match(other), "{pattern}");
        }
    }

    #[test]
    fn refuses_what_re2_refuses() {
        let deep = "(".repeat(10_000);
        for pattern in [
            "(",
            ")",
            "[a",
            "[b-a]",
            "*",
            "a**",
            "a+*",
            "a{2}{3}",
            "a{1001}",
            "a{3,2}",
            "\\",
            "(a{100}){11}",
            r"\1",
            r"\Z",
            r"\e",
            r"\u0041",
            r"[\b]",
            r"[a-\d]",
            r"\xg",
            r"\p{Letter}",
            r"\pl",
            "[[:word_:]]",
            "(?=a)",
            "(?<!a)",
            "(?x)a",
            "(?-)",
            "(?i-:a)",
            "(?P<>a)",
            "(?P=n)",
            &deep,
        ] {
            let error = compile(pattern).expect_err(pattern);
            assert!(error.message().contains("is not a valid RE2 pattern"));
        }
    }
}
