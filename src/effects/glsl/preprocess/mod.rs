//! Runs a preprocessor of our own over a text, to learn what the compiler will make of it.
//!
//! A shader that must be rewritten is compiled from the result. For any other, the compiler expands the
//! same text itself. The text has no comments and no joined lines.

mod condition;
mod macros;
mod predefined;
mod tokens;

use std::collections::HashSet;
use std::rc::Rc;

use self::macros::{MAX_WORK, Macros};
pub use self::predefined::Compiler;
pub use self::tokens::integer;
use self::tokens::{Token, tokens};

/// The most names that the compiler is asked about for one text.
const MAX_QUESTIONS: usize = 1024;

/// What a `#version` says.
#[derive(Clone, Copy, Debug, Default)]
pub struct Version {
    pub number: u32,
    pub is_es: bool,
}

impl Version {
    /// Takes what follows `#version`.
    pub fn of(text: &str) -> Self {
        let mut words = text.split_whitespace();
        let number = words.next().and_then(|word| word.parse().ok()).unwrap_or_default();
        Self { number, is_es: number == 100 || words.next() == Some("es") }
    }
}

#[derive(Debug, Default)]
pub struct Preprocessed {
    /// The `#version`, `#extension` and `#pragma` lines that are taken.
    pub head: String,
    pub tokens: Vec<String>,
    pub version: Version,
    /// The line of the first `#version` that is taken, from 0.
    pub version_line: Option<usize>,
    /// Whether a `#line` is taken.
    pub renumbers: bool,
    /// Whether `__LINE__` has been expanded.
    pub reads_line: bool,
    /// The first thing that the preprocessor could not follow.
    pub fault: Option<String>,
}

impl Preprocessed {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().map(String::as_str)
    }
}

/// Where an `#if` stands.
#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// No branch has been taken so far.
    Waiting,
    /// One has been, or the whole of it is skipped.
    Done,
}

struct Preprocessor<'a> {
    result: Preprocessed,
    macros: Macros,
    branches: Vec<Branch>,
    /// What has not been expanded yet. A macro's arguments may span lines, and even conditions.
    pending: Vec<Token>,
    /// What `#line` has added to the source's numbers.
    line_offset: i64,
    compiler: Compiler<'a>,
    asked: HashSet<Rc<str>>,
    questions: usize,
}

/// `source_line` gives the number that a line of `text`, counted from 0, had in the source.
pub fn preprocess(
    text: &str,
    source_line: &dyn Fn(usize) -> usize,
    compiler: Compiler<'_>,
) -> Preprocessed {
    let (result, macros, branches, pending, line_offset, asked, questions) = Default::default();
    let mut this =
        Preprocessor { result, macros, branches, pending, line_offset, compiler, asked, questions };
    this.macros.predefine("__FILE__", "0");
    this.macros.predefine("__VERSION__", "110");
    for (index, line) in text.split('\n').enumerate() {
        let number = this.line_offset.wrapping_add(source_line(index) as i64);
        match line.trim_start().strip_prefix('#') {
            Some(directive) => {
                let outcome = this.directive(&tokens(directive, number), index);
                outcome.unwrap_or_else(|| this.fail(&format!("line {number}")));
            }
            None if this.is_taken() => this.pending.extend(tokens(line, number)),
            None => {}
        }
    }
    if this.flush().is_none() || !this.branches.is_empty() {
        this.fail("its end");
    }
    Preprocessed { reads_line: this.macros.has_read_line, ..this.result }
}

/// Each method gives `None` for what it does not understand.
impl Preprocessor<'_> {
    fn fail(&mut self, place: &str) {
        self.result.fault.get_or_insert_with(|| {
            format!(
                "it could not be preprocessed as far as {place}, within the limits of {MAX_WORK} bytes \
                 through macros and {MAX_QUESTIONS} names that start with GL_ or __"
            )
        });
    }

    fn is_taken(&self) -> bool {
        self.branches.last().is_none_or(|&branch| branch == Branch::Taken)
    }

    /// Any name may come out of a macro, so those of the driver's are known only by expanding.
    fn expand(&mut self, tokens: &[Token], is_condition: bool) -> Option<Vec<Token>> {
        self.macros.is_in_condition = is_condition;
        loop {
            let (expanded, mut has_learnt) = (self.macros.expand(tokens.to_vec()), false);
            for name in std::mem::take(&mut self.macros.reserved) {
                if self.asked.contains(&name) {
                    continue;
                }
                self.questions += 1;
                (self.questions <= MAX_QUESTIONS).then_some(())?;
                if let Some(body) = predefined::body(self.compiler, &self.result.head, &name) {
                    self.macros.predefine(&name, &body);
                    has_learnt = true;
                }
                self.asked.insert(name);
            }
            if !has_learnt {
                return expanded;
            }
        }
    }

    fn flush(&mut self) -> Option<()> {
        let pending = std::mem::take(&mut self.pending);
        let expanded = self.expand(&pending, false)?;
        self.result.tokens.extend(expanded.iter().map(|token| token.text.to_string()));
        Some(())
    }

    /// `index` is that of the line in the text.
    fn directive(&mut self, all: &[Token], index: usize) -> Option<()> {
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
                self.result.version_line.get_or_insert(index);
                self.result.version = Version::of(&spaced(rest));
                self.macros.predefine("__VERSION__", word(0)?);
                self.keep(all);
            }
            // All go to the top, where this one would switch off what the code before it uses.
            "extension" if word(2) == Some("disable") && self.has_code() => {}
            "extension" => {
                self.keep(all);
                // A driver may define more once an extension is on.
                self.asked.clear();
            }
            "pragma" => self.keep(all),
            "line" => self.renumber(name.line, rest)?,
            _ => return None,
        }
        Some(())
    }

    fn has_code(&self) -> bool {
        !self.pending.is_empty() || !self.result.tokens.is_empty()
    }

    fn keep(&mut self, directive: &[Token]) {
        self.result.head.extend(["#", &spaced(directive), "\n"]);
    }

    fn renumber(&mut self, line: i64, arguments: &[Token]) -> Option<()> {
        self.result.renumbers = true;
        self.flush()?;
        let arguments = &mut &self.expand(arguments, false)?[..];
        let Version { number, is_es } = self.result.version;
        // The oldest versions give the number to the directive's own line.
        let skipped = i64::from(number >= 330 || is_es);
        let change = condition::evaluate(arguments)?.wrapping_sub(line).wrapping_sub(skipped);
        self.line_offset = self.line_offset.wrapping_add(change);
        if let Some(file) = condition::evaluate(arguments) {
            self.macros.predefine("__FILE__", &file.to_string());
        }
        Some(())
    }

    fn next_branch(&mut self, kind: &str, rest: &[Token]) -> Option<()> {
        let branch = match (*self.branches.last()?, kind) {
            (Branch::Taken | Branch::Done, _) => Branch::Done,
            (_, "else") => Branch::Taken,
            _ if self.holds(kind, rest)? => Branch::Taken,
            _ => Branch::Waiting,
        };
        self.branches.last_mut().map(|last| *last = branch)
    }

    fn holds(&mut self, kind: &str, rest: &[Token]) -> Option<bool> {
        let expanded = match kind {
            "ifdef" | "ifndef" => {
                self.expand(&[Token::new("defined"), rest.first()?.clone()], true)
            }
            _ => self.expand(rest, true),
        };
        let rest = &mut &expanded?[..];
        let value = condition::evaluate(rest).filter(|_| rest.is_empty())?;
        Some((value != 0) != (kind == "ifndef"))
    }
}

/// Each token has a space after it, so that none starts a comment or joins two lines.
fn spaced(tokens: &[Token]) -> String {
    tokens.iter().flat_map(|token| [&*token.text, " "]).collect()
}

#[cfg(test)]
mod tests {
    use super::preprocess;

    /// The compiler is this preprocessor again, with some macros of its own.
    fn expanded(source: &str) -> Option<String> {
        let own =
            "#define GL_one 1\n#define __many 1234567\n#define __minus (-3)\n#define __empty\n";
        let compiler = &mut |_: &str, condition: &str| {
            let text = format!("{own}#if {condition}\nholds\n#endif");
            preprocess(&text, &|_| 0, &mut |_, _| false).tokens == ["holds"]
        };
        let result = preprocess(source, &|index| index + 1, compiler);
        result.fault.is_none().then(|| result.tokens.join(" "))
    }

    #[test]
    fn the_compilers_macros_and_the_line_have_their_values() {
        for (source, expected) in [
            ("GL_one __many __minus __empty GL_none", "1 1234567 - 3 GL_none"),
            ("#ifdef GL_one\na\n#endif\n#ifndef GL_none\nb\n#endif", "a b"),
            ("#define HAS(x) defined(GL_##x)\n#if HAS(one) && !HAS(none)\na\n#endif", "a"),
            ("#extension GL_none : require\n#if GL_none || __many < 7\na\n#endif", ""),
            ("#define HERE __LINE__\n\nHERE\n#if HERE == 4 && defined __LINE__\na\n#endif", "3 a"),
            ("#version 330\n#line 2 * 5 7\n__LINE__ __FILE__\n#line 3\n\n__LINE__", "10 7 4"),
            ("#version 120\n#line 10\n__LINE__", "11"),
        ] {
            assert_eq!(expanded(source).as_deref(), Some(expected), "{source}");
        }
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
            ("#version 430\n__VERSION__ __LINE__", "430 2"),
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
            &(0..1025).map(|n| format!("GL_{n} ")).collect::<String>(),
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
