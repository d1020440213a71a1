//! Queries the compiler's predefined macros, which OpenGL has no call to list.

/// Returns whether an `#if` condition, the second argument, is true after the directives in the first.
pub type Compiler<'a> = &'a mut dyn FnMut(&str, &str) -> bool;

/// The value of a predefined macro. It is `None` if `name` is undefined, and empty if it is not a number.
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
