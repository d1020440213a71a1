//! A GLSL preprocessor, which predicts the tokens that the driver's compiler will see.
//!
//! A shader that must be rewritten is compiled from this output. Any other shader is preprocessed again by the
//! compiler. The input has no comments and no line continuations.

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

/// The maximum number of predefined macro names to query the compiler about for one source.
const MAX_QUERIES: usize = 1024;

/// The version and profile of a `#version` directive.
#[derive(Clone, Copy, Debug, Default)]
pub struct Version {
    pub number: u32,
    pub is_es: bool,
}

impl Version {
    /// Parses the text that follows `#version`.
    pub fn of(text: &str) -> Self {
        let mut words = text.split_whitespace();
        let number = words.next().and_then(|word| word.parse().ok()).unwrap_or_default();
        Self { number, is_es: number == 100 || words.next() == Some("es") }
    }
}

#[derive(Debug, Default)]
pub struct Preprocessed {
    /// The `#version`, `#extension` and `#pragma` lines in active branches.
    pub head: String,
    pub tokens: Vec<String>,
    pub version: Version,
    /// The zero-based line of the first active `#version`.
    pub version_line: Option<usize>,
    /// Whether there is an active `#line`.
    pub renumbers: bool,
    /// Whether `__LINE__` has been expanded.
    pub reads_line: bool,
    /// The first error that the preprocessor met.
    pub fault: Option<String>,
}

impl Preprocessed {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().map(String::as_str)
    }
}

/// The state of an `#if` chain.
#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// No branch has been taken so far.
    Waiting,
    /// An earlier branch was taken, or the whole chain is skipped.
    Done,
}

struct Preprocessor<'a> {
    result: Preprocessed,
    macros: Macros,
    branches: Vec<Branch>,
    /// The tokens that have not been expanded yet. A macro's arguments may span lines, and even `#if` directives.
    pending: Vec<Token>,
    /// The offset that `#line` has added to the source's line numbers.
    line_offset: i64,
    compiler: Compiler<'a>,
    asked: HashSet<Rc<str>>,
    queries: usize,
}

/// `source_line` maps a zero-based line of `text` to its line number in the source.
pub fn preprocess(
    text: &str,
    source_line: &dyn Fn(usize) -> usize,
    compiler: Compiler<'_>,
) -> Preprocessed {
    let (result, macros, branches, pending, line_offset, asked, queries) = Default::default();
    let mut this =
        Preprocessor { result, macros, branches, pending, line_offset, compiler, asked, queries };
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

/// Each method returns `None` for input that it cannot process.
impl Preprocessor<'_> {
    fn fail(&mut self, place: &str) {
        self.result.fault.get_or_insert_with(|| {
            format!(
                "it could not be preprocessed as far as {place}, within the limits of {MAX_WORK} bytes \
                 of macro expansion and {MAX_QUERIES} names that start with GL_ or __"
            )
        });
    }

    fn is_taken(&self) -> bool {
        self.branches.last().is_none_or(|&branch| branch == Branch::Taken)
    }

    /// Expands `tokens`, and repeats after querying the driver's macros, because any name may come out of a macro.
    fn expand(&mut self, tokens: &[Token], is_condition: bool) -> Option<Vec<Token>> {
        self.macros.is_in_condition = is_condition;
        loop {
            let (expanded, mut has_learnt) = (self.macros.expand(tokens.to_vec()), false);
            for name in std::mem::take(&mut self.macros.reserved) {
                if self.asked.contains(&name) {
                    continue;
                }
                self.queries += 1;
                (self.queries <= MAX_QUERIES).then_some(())?;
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

    /// `index` is the zero-based line in the text.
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
            // Extensions are moved to the top, where this one would disable what the code before it uses.
            "extension" if word(2) == Some("disable") && self.has_code() => {}
            "extension" => {
                self.keep(all);
                // A driver may define more macros once an extension is enabled.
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
        // In the oldest versions, the number applies to the directive's own line.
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
            _ if self.is_true(kind, rest)? => Branch::Taken,
            _ => Branch::Waiting,
        };
        self.branches.last_mut().map(|last| *last = branch)
    }

    fn is_true(&mut self, kind: &str, rest: &[Token]) -> Option<bool> {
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

/// Joins tokens with a space after each, so that none starts a comment or a line continuation.
fn spaced(tokens: &[Token]) -> String {
    tokens.iter().flat_map(|token| [&*token.text, " "]).collect()
}

#[cfg(test)]
mod tests {
    use super::preprocess;

    /// The mock compiler is this same preprocessor, with some predefined macros.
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
