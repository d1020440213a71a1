//! Annotations, and the getters that they share with parameters.

use std::fmt;
use std::rc::Rc;

use super::Instance;

/// The getters of a type with the fields `instance` and `index`.
macro_rules! variable_getters {
    () => {
        pub(super) fn new(instance: &Rc<Instance>, index: usize) -> Self {
            Self { instance: instance.clone(), index }
        }

        fn variable(&self) -> &cna_llgl_d3d9::Parameter {
            &self.instance.effect().variables[self.index]
        }

        /// Its name. An element has its array's.
        pub fn name(&self) -> &str {
            &self.variable().name
        }

        /// What follows the colon in its declaration.
        pub fn semantic(&self) -> Option<&str> {
            Some(&*self.variable().semantic).filter(|semantic| !semantic.is_empty())
        }

        /// Its shape, or that of each element.
        #[doc(alias = "ParameterClass")]
        pub fn class(&self) -> super::EffectParameterClass {
            self.variable().class
        }

        /// Its type, or that of each element.
        pub fn parameter_type(&self) -> super::EffectParameterType {
            self.variable().kind
        }

        /// Up to 4, and 0 unless it holds numbers.
        pub fn row_count(&self) -> usize {
            self.variable().rows
        }

        /// Up to 4, and 0 unless it holds numbers.
        pub fn column_count(&self) -> usize {
            self.variable().columns
        }

        /// Its elements, if it is an array.
        pub fn elements(&self) -> impl ExactSizeIterator<Item = Self> {
            self.variable().elements.iter().map(|&index| Self::new(&self.instance, index))
        }

        /// Its numbers as floats, row by row and element by element. So those of a `float4x4` are what
        /// `Mat4::from_cols_slice` takes. There are none in a struct or an object.
        #[doc(alias("GetValueSingle", "GetValueVector4", "GetValueMatrix"))]
        pub fn floats(&self) -> Vec<f32> {
            self.instance.numbers(self.index, super::EffectParameterType::Single, f32::from_bits)
        }

        /// The same as integers.
        #[doc(alias = "GetValueInt32")]
        pub fn integers(&self) -> Vec<i32> {
            self.instance.numbers(self.index, super::EffectParameterType::Int32, |word| word as i32)
        }

        /// The same as booleans.
        #[doc(alias = "GetValueBoolean")]
        pub fn booleans(&self) -> Vec<bool> {
            self.instance.numbers(self.index, super::EffectParameterType::Bool, |word| word != 0)
        }

        /// Its text, if it is one string.
        #[doc(alias = "GetValueString")]
        pub fn text(&self) -> Option<&str> {
            match self.instance.effect().objects.get(self.instance.object(self.index)?)? {
                cna_llgl_d3d9::Object::Text(text) => Some(text),
                _ => None,
            }
        }
    };
}

pub(super) use variable_getters;

/// A constant that an effect's author has attached to a parameter, a technique or a pass, between `<`
/// and `>`. MGFX keeps none.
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
