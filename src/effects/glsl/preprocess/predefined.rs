//! Learns the macros that the compiler defines itself, which OpenGL has no call to list.

/// Whether a condition of `#if`, which is the second text, holds after the directives in the first.
pub type Compiler<'a> = &'a mut dyn FnMut(&str, &str) -> bool;

/// `None` if the compiler does not define `name`. It is empty if it is no number.
pub(super) fn body(compiler: Compiler<'_>, head: &str, name: &str) -> Option<String> {
    let mut holds = |condition: String| compiler(head, &condition);
    if !holds(format!("defined({name})")) {
        return None;
    }
    if holds(format!("({name}) == 1")) {
        return Some("1".to_owned());
    }
    if !holds(format!("({name}) == ({name})")) {
        return Some(String::new());
    }
    let bits = (0..i32::BITS).filter(|bit| holds(format!("(({name}) >> {bit}) & 1")));
    Some(bits.fold(0i32, |value, bit| value | 1 << bit).to_string())
}
