//! Values that change over a particle's life.

use cna_llgl::Color;
use cna_llgl::anyhow::{Result, ensure};

/// What a [`Gradient`] can hold.
pub trait GradientValue: Copy {
    /// This value at `amount` 0, and `other` at 1.
    #[must_use]
    fn mix(self, other: Self, amount: f32) -> Self;
}

impl GradientValue for f32 {
    fn mix(self, other: Self, amount: f32) -> Self {
        self + (other - self) * amount
    }
}

impl GradientValue for Color {
    fn mix(self, other: Self, amount: f32) -> Self {
        self.lerp(other, amount)
    }
}

/// A value over a particle's life, which runs from 0 to 1. It is linear between its keys.
///
/// One value converts into a constant gradient, and an array into evenly spaced keys.
///
/// ```
/// use cna_llgl_2d::Gradient;
///
/// assert_eq!(Gradient::from([0.0, 1.0, 0.0]).at(0.25), 0.5);
/// assert_eq!(Gradient::new([(0.5, 1.0), (1.0, 0.0)]).at(0.25), 1.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "curve")]
pub struct Gradient<T> {
    keys: Vec<(f32, T)>,
}

impl<T: GradientValue> Gradient<T> {
    /// Keys of a time and a value, in rising order of time. The first value holds before them, and the last
    /// after them.
    pub fn new(keys: impl IntoIterator<Item = (f32, T)>) -> Self {
        Self { keys: keys.into_iter().collect() }
    }

    /// Its keys.
    pub fn keys(&self) -> &[(f32, T)] {
        &self.keys
    }

    /// The value at a time. With no keys, it is the type's default.
    pub fn at(&self, time: f32) -> T
    where
        T: Default,
    {
        let (before, after) = self.keys.split_at(self.keys.partition_point(|key| key.0 <= time));
        match (before.last(), after.first()) {
            (Some(from), Some(to)) => from.1.mix(to.1, (time - from.0) / (to.0 - from.0)),
            (from, to) => from.or(to).map_or_else(T::default, |key| key.1),
        }
    }

    pub(super) fn check_times(&self, name: &str) -> Result<()> {
        let times: Vec<f32> = self.keys.iter().map(|key| key.0).collect();
        ensure!(!times.is_empty(), "the emitter's {name} has no keys");
        ensure!(
            times.is_sorted() && times.iter().all(|time| (0.0..=1.0).contains(time)),
            "the times {times:?} of the emitter's {name} do not rise within 0 to 1"
        );
        Ok(())
    }
}

impl<T: GradientValue> From<T> for Gradient<T> {
    fn from(value: T) -> Self {
        Self::new([(0.0, value)])
    }
}

impl<T: GradientValue, const N: usize> From<[T; N]> for Gradient<T> {
    fn from(values: [T; N]) -> Self {
        Self::new((0..N).map(|key| key as f32 / (N - 1).max(1) as f32).zip(values))
    }
}
