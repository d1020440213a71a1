//! Any bytes are read as a compiled effect, evaluated and translated, or refused.

#![no_main]

mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(exercise::exercise(bytes)));
