//! Annotations, and the getters that they share with parameters.

use std::fmt;
use std::rc::Rc;

use super::Instance;

/// Defines the getters for a type that has the fields `instance` and `index`.
macro_rules! variable_getters {
    () => {
        pub(super) fn new(instance: &Rc<Instance>, index: usize) -> Self {
            Self { instance: instance.clone(), index }
        }

        fn variable(&self) -> &cna_llgl_d3d9::Parameter {
            &self.instance.effect().variables[self.index]
        }

        /// The declared name. An array element has the name of its array.
        pub fn name(&self) -> &str {
            &self.variable().name
        }

        /// The HLSL semantic, which follows the colon in the declaration.
        pub fn semantic(&self) -> Option<&str> {
            Some(&*self.variable().semantic).filter(|semantic| !semantic.is_empty())
        }

        /// The class, such as scalar, vector or matrix. For an array it is the class of the elements.
        #[doc(alias = "ParameterClass")]
        pub fn class(&self) -> super::EffectParameterClass {
            self.variable().class
        }

        /// The base type, such as float or texture. For an array it is the type of the elements.
        pub fn parameter_type(&self) -> super::EffectParameterType {
            self.variable().kind
        }

        /// The number of rows: 1 to 4 for a numeric type, and otherwise 0.
        pub fn row_count(&self) -> usize {
            self.variable().rows
        }

        /// The number of columns: 1 to 4 for a numeric type, and otherwise 0.
        pub fn column_count(&self) -> usize {
            self.variable().columns
        }

        /// The elements of an array. The iterator is empty for any other variable.
        pub fn elements(&self) -> impl ExactSizeIterator<Item = Self> {
            self.variable().elements.iter().map(|&index| Self::new(&self.instance, index))
        }

        /// The value as floats, row by row and element by element. It is empty for a struct or an object.
        ///
        /// For a `float4x4`, this is the order that `Mat4::from_cols_slice` takes.
        #[doc(alias("GetValueSingle", "GetValueVector4", "GetValueMatrix"))]
        pub fn floats(&self) -> Vec<f32> {
            self.instance.numbers(self.index, super::EffectParameterType::Single, f32::from_bits)
        }

        /// The value as integers, in the order of [`floats`](Self::floats).
        #[doc(alias = "GetValueInt32")]
        pub fn integers(&self) -> Vec<i32> {
            self.instance.numbers(self.index, super::EffectParameterType::Int32, |word| word as i32)
        }

        /// The value as booleans, in the order of [`floats`](Self::floats).
        #[doc(alias = "GetValueBoolean")]
        pub fn booleans(&self) -> Vec<bool> {
            self.instance.numbers(self.index, super::EffectParameterType::Bool, |word| word != 0)
        }

        /// The value of a single string, or `None` for any other variable.
        #[doc(alias = "GetValueString")]
        pub fn text(&self) -> Option<&str> {
            match self.instance.effect().objects.get(self.instance.object(self.index)?)? {
                cna_llgl_d3d9::Object::String(text) => Some(text),
                _ => None,
            }
        }
    };
}

pub(super) use variable_getters;

/// An HLSL annotation: a constant attached to a parameter, a technique or a pass, between `<` and `>`.
///
/// MGFX files contain no annotations.
#[derive(Clone)]
#[doc(alias = "EffectAnnotationCollection")]
pub struct EffectAnnotation {
    instance: Rc<Instance>,
    index: usize,
}

impl EffectAnnotation {
    variable_getters!();

    pub(super) fn all<'a>(
        instance: &'a Rc<Instance>,
        indices: &'a [usize],
    ) -> impl ExactSizeIterator<Item = Self> {
        indices.iter().map(|&index| Self::new(instance, index))
    }
}

impl fmt::Debug for EffectAnnotation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EffectAnnotation({:?})", self.name())
    }
}
