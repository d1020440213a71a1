//! Converts between Rust values and a parameter's components.
//!
//! glam stores a matrix column by column and XNA row by row, and each convention's matrix is the other's
//! transpose. So the components are in the same order.

use cna_llgl_d3d9::{Parameter, ParameterClass, ParameterType};

use super::{Instance, State};
use crate::descriptor::UniformType;
use crate::effects::custom::Words;
use crate::error::{Result, bail, ensure};

/// The variable's type in approximate HLSL syntax, for messages.
pub(super) fn hlsl_type(variable: &Parameter) -> String {
    let Parameter { kind, rows, columns, .. } = *variable;
    let base = match kind {
        ParameterType::Void => "struct".into(),
        ParameterType::Single => "float".into(),
        ParameterType::Int32 => "int".into(),
        _ => format!("{kind:?}").to_lowercase(),
    };
    let shape = match variable.class {
        ParameterClass::Vector => columns.to_string(),
        ParameterClass::Matrix => format!("{rows}x{columns}"),
        _ => String::new(),
    };
    match variable.elements.len() {
        0 => format!("{base}{shape}"),
        count => format!("{base}{shape}[{count}]"),
    }
}

const fn number_type(uniform: UniformType) -> ParameterType {
    use UniformType::*;
    match uniform {
        Int1 | Int2 | Int3 | Int4 | UInt1 | UInt2 | UInt3 | UInt4 => ParameterType::Int32,
        Bool1 | Bool2 | Bool3 | Bool4 => ParameterType::Bool,
        _ => ParameterType::Single,
    }
}

impl Instance {
    #[inline]
    pub(super) fn set<T: Words>(&self, index: usize, value: &T) -> Result<()> {
        let variable = &self.effect().variables[index];
        let State { values, scratch, .. } = &mut *self.state.borrow_mut();
        let (shape, kind) = const { (T::TYPE.shape(), number_type(T::TYPE)) };
        match value.as_words() {
            Some(words) if (variable.rows, variable.columns) == shape && variable.kind == kind => {
                values.set_words(variable, words);
            }
            _ => {
                scratch.clear();
                value.append_to(scratch);
                adapt(variable, T::TYPE, scratch)?;
                values.set_words(variable, scratch);
            }
        }
        Ok(())
    }

    pub(super) fn numbers<T>(
        &self,
        index: usize,
        kind: ParameterType,
        of_bits: fn(u32) -> T,
    ) -> Vec<T> {
        let (variable, state) = (&self.effect().variables[index], self.state.borrow());
        let words = state.values.words(variable).iter();
        words.map(|&word| of_bits(variable.kind.convert(word, kind))).collect()
    }
}

/// Converts `words` from the type `given` to the variable's type and dimensions.
fn adapt(variable: &Parameter, given: UniformType, words: &mut Vec<u32>) -> Result<()> {
    let Parameter { rows, columns, ref name, .. } = *variable;
    let (given_rows, given_columns) = given.shape();
    let size = match (given_rows, given_columns) {
        _ if rows == 0 => None,
        (1, 1) => Some(rows * columns).filter(|&size| words.len().is_multiple_of(size)),
        (1, _) => Some(columns).filter(|_| (rows, columns) == (1, given_columns)),
        _ => Some(given_rows * given_columns).filter(|_| {
            variable.class == ParameterClass::Matrix
                && rows <= given_rows
                && columns <= given_columns
        }),
    };
    let Some(size) = size else {
        let (count, given) = (words.len() / (given_rows * given_columns), given.glsl_name());
        let declared = hlsl_type(variable);
        bail!(InvalidArgument, "`{name}` is a {declared}, but was given {count} of {given}");
    };
    let (count, limit) = (words.len() / size, variable.elements.len().max(1));
    ensure!(
        (1..=limit).contains(&count),
        OutOfRange,
        "`{name}` was given {count} elements; it takes 1 to {limit}"
    );
    if size != rows * columns {
        let mut end = 0;
        for element in 0..count {
            for row in 0..rows {
                let start = element * size + row * given_columns;
                words.copy_within(start..start + columns, end);
                end += columns;
            }
        }
        words.truncate(end);
    }
    if number_type(given) != variable.kind {
        words.iter_mut().for_each(|word| *word = number_type(given).convert(*word, variable.kind));
    }
    Ok(())
}
