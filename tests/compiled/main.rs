//! Compiled effects. All but `gathered` assemble their own bytecode, and check it against arithmetic.

#![cfg(feature = "content")]

mod arithmetic;
mod assembler;
mod builder;
#[path = "../common/mod.rs"]
mod common;
mod content;
mod costs;
mod damage;
#[allow(dead_code, reason = "it has its own `assert_refused`")]
#[path = "../common/files.rs"]
mod files;
mod flow;
mod gathered;
#[path = "../common/heap.rs"]
mod heap;
mod mgfx;
mod model_1;
mod parameters;
mod preshaders;
mod probe;
mod sampling;
mod sprites;
mod states;
mod vertices;
#[allow(dead_code, reason = "an effect needs a part of it")]
#[path = "../assets/writer.rs"]
mod writer;
