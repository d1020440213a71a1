//! Runs a preprocessor of our own over a text, to learn what the compiler will make of it.
//!
//! Only a compute shader is compiled from the result. For the other stages the compiler expands the
//! same text itself, and has the last word. The text has no comments and no joined lines.

mod condition;
mod macros;
mod tokens;

use self::macros::Macros;
pub(super) use self::tokens::integer;
use self::tokens::{Token, tokens};

#[derive(Debug, Default)]
pub(super) struct Preprocessed {
    pub tokens: Vec<String>,
    /// The line of the first `#version` that is taken, from 0.
    pub version_line: Option<usize>,
    /// The `#extension` lines that are taken.
    pub extensions: Vec<String>,
    /// Whether a `#line` is taken.
    pub renumbers: bool,
    /// Whether the preprocessor understood all of it.
    pub is_whole: bool,
}

/// Where an `#if` stands.
#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// No branch has been taken so far.
    Waiting,
    /// One has been, or the whole of it is passed over.
    Done,
}

#[derive(Default)]
struct Preprocessor {
    result: Preprocessed,
    macros: Macros,
    branches: Vec<Branch>,
    /// What has not been expanded yet. A macro's arguments may span lines, and even conditions.
    pending: Vec<Token>,
}

pub(super) fn preprocess(text: &str, is_es: bool) -> Preprocessed {
    let mut this = Preprocessor::default();
    let own: &[&str] =
        if is_es { &["GL_ES", "GL_FRAGMENT_PRECISION_HIGH"] } else { &["GL_core_profile"] };
    own.iter().for_each(|name| this.macros.define_number(name, "1"));
    this.macros.define_number("__FILE__", "0");
    this.macros.define_number("__VERSION__", "110");
    let mut is_whole = true;
    for (number, line) in text.split('\n').enumerate() {
        match line.trim_start().strip_prefix('#') {
            Some(directive) => is_whole &= this.directive(directive, number).is_some(),
            None if this.is_taken() => this.pending.extend(tokens(line, number)),
            None => {}
        }
    }
    is_whole &= this.flush().is_some() && this.branches.is_empty();
    Preprocessed { is_whole, ..this.result }
}

/// Each method gives `None` for what it does not understand.
impl Preprocessor {
    fn is_taken(&self) -> bool {
        self.branches.last().is_none_or(|&branch| branch == Branch::Taken)
    }

    fn flush(&mut self) -> Option<()> {
        let expanded = self.macros.expand(std::mem::take(&mut self.pending))?;
        self.result.tokens.extend(expanded.iter().map(|token| token.text.to_string()));
        Some(())
    }

    fn directive(&mut self, text: &str, line: usize) -> Option<()> {
        let all = tokens(text, line);
        let Some((name, rest)) = all.split_first() else { return Some(()) };
        let word = |index: usize| rest.get(index).map(|token| &*token.text);
        match &*name.text {
            kind @ ("if" | "ifdef" | "ifndef") => {
                self.branches.push(if self.is_taken() { Branch::Waiting } else { Branch::Done });
                self.next_branch(kind, rest)?;
            }
            kind @ ("elif" | "else") => self.next_branch(kind, rest)?,
            "endif" => _ = self.branches.pop()?,
            _ if !self.is_taken() => {}
            "define" => self.flush().and(self.macros.define(rest))?,
            "undef" => self.flush().and(word(0).map(|name| self.macros.forget(name)))?,
            "version" => {
                self.result.version_line.get_or_insert(line);
                self.macros.define_number("__VERSION__", word(0)?);
            }
            "extension" => {
                self.result.extensions.push(format!("#{text}"));
                // Whether the driver has any other is not known here.
                if word(2)? == "require" {
                    self.macros.define_number(word(0)?, "1");
                }
            }
            "line" => self.result.renumbers = true,
            "pragma" => {}
            _ => return None,
        }
        Some(())
    }

    fn next_branch(&mut self, kind: &str, rest: &[Token]) -> Option<()> {
        let branch = self.branches.last_mut()?;
        if *branch != Branch::Waiting {
            *branch = Branch::Done;
            return Some(());
        }
        let holds = match kind {
            "else" => true,
            "ifdef" | "ifndef" => self.macros.has(&rest.first()?.text) == (kind == "ifdef"),
            _ => condition::holds(rest, &mut self.macros)?,
        };
        *branch = if holds { Branch::Taken } else { Branch::Waiting };
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::preprocess;

    fn expanded(source: &str) -> Option<String> {
        let result = preprocess(source, false);
        result.is_whole.then(|| result.tokens.join(" "))
    }

    #[test]
    fn macros_expand_as_in_c() {
        for (source, expected) in [
            ("a+=1.5e-3f<<=.5lf^^0xE+1u;b.x++", "a += 1.5e-3f <<= .5lf ^^ 0xE + 1u ; b . x ++"),
            ("#define A B\n#define B A C\nA B", "A C B C"),
            ("#define F(x) x*F(x)\nF(F(1))", "1 * F ( 1 ) * F ( 1 * F ( 1 ) )"),
            ("#define F (x) x\nF", "( x ) x"),
            ("#define F(a,b) b a\nF((1,2),\n#if 0\n3\n#endif\n4) F", "4 ( 1 , 2 ) F"),
            ("#define F() 1\n#define G(a) [a]\n#define H G\nF() H() H(2)", "1 [ ] [ 2 ]"),
            (
                "#define N 1\n#define J(a,b) a##b\n#define K(a,b) J(a,b)\nJ(v,N) K(v,N) x J(,y) J(z,)",
                "vN v1 x y z",
            ),
            ("#define vec 3\n#define V v ## ec\nV\n#undef vec\nV", "3 vec"),
            ("#version 430\n__VERSION__ __LINE__ GL_core_profile GL_ES", "430 2 1 GL_ES"),
        ] {
            assert_eq!(expanded(source).as_deref(), Some(expected), "{source}");
        }
    }

    #[test]
    fn conditions_are_integer_arithmetic() {
        for (condition, holds) in [
            ("1 + 2 * 3 == 7 && 8 - 2 - 1 == 5", true),
            ("-7 / 2 == -3 && 7 % 4 == 3 && (1 << 4 | 1) == 0x11 && 010 == 8u", true),
            ("defined N && defined(F) && !defined(M) && F(N) >= 4", true),
            ("~0 != -1 || (6 & 3 ^ 2) || UNKNOWN || 2 < 1", false),
            ("defined(M) && 1 / M", false),
        ] {
            let source = format!(
                "#define N 2\n#define F(x) x*x\n#if {condition}\na\n#elif 1\nb\n#else\nc\n#endif"
            );
            assert_eq!(expanded(&source).unwrap(), if holds { "a" } else { "b" }, "{condition}");
        }
        let nested = "#ifdef M\n#if (\n#error\n#else\na\n#endif\n#else\nb\n#endif";
        assert_eq!(expanded(nested).unwrap(), "b");
    }

    #[test]
    fn what_is_wrong_or_endless_is_not_whole() {
        let doubling: String =
            (0..64).map(|i| format!("#define A{i} A{0} A{0}\n", i + 1)).collect();
        let (open, close) = ("F(".repeat(10_000), ")".repeat(10_000));
        for source in [
            "#if 1",
            "#endif",
            "#define A a ## [\nA",
            "#error",
            "#if 1 +\n#endif",
            "#if 1 2\n#endif",
            "#define F(a) a\nF(1",
            "#define F(a) a\nF(1,2)",
            &format!("{doubling}A0"),
            &format!("#define F(a) a\n{open}{close}"),
            &format!("#if {}1{close}\n#endif", "(".repeat(10_000)),
            &format!(
                "#define D(a) a##a\n#define E(a) D(a)\n{}x{}",
                "E(".repeat(40),
                ")".repeat(40)
            ),
        ] {
            assert_eq!(expanded(source), None, "{source:.80}");
        }
    }
}
