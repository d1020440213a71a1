//! Branches, loops and subroutines.

use std::collections::BTreeMap;

use super::operands::comparison;
use super::translator::Translator;
use crate::bytecode::{Bytecode, Instruction, MAX_INSTRUCTIONS, Opcode, Operand, RegisterType};
use crate::error::{Result, bail, ensure};

const MAX_NESTING: usize = 32;
const MAX_CALL_DEPTH: usize = 4;
/// The total iteration limit for nested loops. Four nested loops of 255 iterations would hang a GPU. Direct3D 9
/// also stops a shader at the device's limit on executed instructions, which need be no higher than this.
const MAX_ITERATIONS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Block {
    If,
    Else,
    Rep,
    Loop,
}

#[derive(Default)]
struct Function {
    instructions: usize,
    calls: Vec<usize>,
}

pub(super) struct Flow {
    blocks: Vec<Block>,
    /// By label. The main function has none.
    functions: BTreeMap<Option<usize>, Function>,
    current: Option<usize>,
    /// Whether one loop may run inside another.
    counts_iterations: bool,
}

impl Flow {
    pub fn new(code: &Bytecode) -> Self {
        let (mut depth, mut counts_iterations) = (0, false);
        for instruction in &code.instructions {
            match instruction.opcode {
                Opcode::Rep | Opcode::Loop => depth += 1,
                Opcode::EndRep | Opcode::EndLoop => depth -= 1,
                Opcode::Label => counts_iterations = true,
                _ => {}
            }
            counts_iterations |= depth > 1;
        }
        let functions = BTreeMap::from([(None, Function::default())]);
        Self { blocks: Vec::new(), functions, current: None, counts_iterations }
    }

    fn function(&mut self) -> &mut Function {
        self.functions.entry(self.current).or_default()
    }

    pub fn count_instruction(&mut self) {
        self.function().instructions += 1;
    }

    fn open(&mut self, block: Block) -> Result<()> {
        self.blocks.push(block);
        ensure!(
            self.blocks.len() <= MAX_NESTING,
            Limit,
            "branches and loops nest deeper than the limit of {MAX_NESTING}"
        );
        Ok(())
    }

    fn close(&mut self, opcode: Opcode, expected: &[Block]) -> Result<()> {
        let open = self.blocks.pop();
        ensure!(
            open.is_some_and(|block| expected.contains(&block)),
            Damaged,
            "{opcode:?} closes {open:?}"
        );
        Ok(())
    }

    fn check_closed(&self) -> Result<()> {
        ensure!(self.blocks.is_empty(), Damaged, "a shader leaves {:?} open", self.blocks);
        Ok(())
    }

    /// Adds a function's instruction count to `total`, with its calls inlined as a compiler will.
    fn expand(&self, label: Option<usize>, depth: usize, total: &mut usize) -> Result<()> {
        let Some(function) = self.functions.get(&label) else {
            bail!(Damaged, "a shader calls label {}, which is not defined", label.unwrap_or(0));
        };
        *total += function.instructions;
        ensure!(
            depth <= MAX_CALL_DEPTH,
            Limit,
            "calls nest deeper than the limit of {MAX_CALL_DEPTH}"
        );
        ensure!(
            *total <= MAX_INSTRUCTIONS,
            Limit,
            "with its subroutines inlined, a shader is over the limit of {MAX_INSTRUCTIONS} \
             instructions"
        );
        function.calls.iter().try_for_each(|&called| self.expand(Some(called), depth + 1, total))
    }

    /// Validates the whole shader's control flow, and returns the declarations that it needs.
    pub fn finish(&self) -> Result<String> {
        self.check_closed()?;
        let mut text = format!("int iterations_left = {MAX_ITERATIONS};\n");
        // GLSL rejects recursion even in a function that is never called.
        for &label in self.functions.keys() {
            self.expand(label, 0, &mut 0)?;
            text.extend(label.map(|label| format!("void label{label}();\n")));
        }
        Ok(text)
    }
}

fn number_of(operand: &Operand, kind: RegisterType) -> Result<usize> {
    let register = operand.register;
    ensure!(register.kind == kind, Damaged, "expected a {kind:?} register, but found {register:?}");
    Ok(register.number)
}

impl Translator<'_> {
    /// Translates an instruction that has no destination.
    pub fn control(&mut self, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        let (opcode, sources) = (instruction.opcode, &instruction.sources);
        self.flow.count_instruction();
        let condition = match (opcode, &sources[..], &instruction.predicate) {
            (IfC | BreakC, [a, b], _) => {
                comparison(instruction.control, &self.source(a)?, &self.source(b)?)? + ".x"
            }
            (If | BreakP, [test], _) | (CallNz, [_, test], _) | (_, _, Some(test)) => {
                self.predicate(test)? + ".x"
            }
            _ => "true".into(),
        };
        let statement = match opcode {
            If | IfC => self.flow.open(Block::If).map(|()| format!("if ({condition}) {{"))?,
            Else => {
                self.flow.close(opcode, &[Block::If])?;
                self.flow.open(Block::Else).map(|()| "} else {".into())?
            }
            EndIf => self.flow.close(opcode, &[Block::If, Block::Else]).map(|()| "}".into())?,
            Rep => self.open_loop(Block::Rep, &sources[0])?,
            Loop => self.open_loop(Block::Loop, &sources[1])?,
            EndRep => self.flow.close(opcode, &[Block::Rep]).map(|()| "}".into())?,
            EndLoop => self
                .flow
                .close(opcode, &[Block::Loop])
                .map(|()| "} aL = outer_counter; }".into())?,
            Break | BreakC | BreakP => {
                let is_loop = |block: &Block| matches!(block, Block::Rep | Block::Loop);
                ensure!(
                    self.flow.blocks.iter().any(is_loop),
                    Damaged,
                    "{opcode:?} is outside any loop"
                );
                format!("if ({condition}) break;")
            }
            Call | CallNz => {
                let label = number_of(&sources[0], RegisterType::Label)?;
                self.flow.function().calls.push(label);
                format!("if ({condition}) label{label}();")
            }
            Ret => "return;".into(),
            Label => {
                let label = number_of(&sources[0], RegisterType::Label)?;
                self.flow.check_closed()?;
                self.flow.current = Some(label);
                let earlier = self.flow.functions.insert(Some(label), Function::default());
                ensure!(earlier.is_none(), Damaged, "a shader has label {label} twice");
                format!("}}\nvoid label{label}() {{")
            }
            _ => return Ok(()),
        };
        self.line(&statement);
        Ok(())
    }

    /// `counts` contains the iteration count, the counter's start and its step.
    fn open_loop(&mut self, block: Block, counts: &Operand) -> Result<String> {
        number_of(counts, RegisterType::Integer)?;
        self.flow.open(block)?;
        let counts = self.register(counts, 0)?;
        let guard = if self.flow.counts_iterations { " && iterations_left-- > 0" } else { "" };
        let test = format!("int turn = 0; turn < min({counts}.x, 255){guard}; turn++");
        Ok(match block {
            Block::Loop => {
                format!(
                    "{{ int outer_counter = aL; aL = {counts}.y;\nfor ({test}, aL += {counts}.z) {{"
                )
            }
            _ => format!("for ({test}) {{"),
        })
    }
}
