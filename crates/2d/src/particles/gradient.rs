//! Values that change over a particle's lifetime.

use cna_llgl::Color;
use cna_llgl::anyhow::{Result, ensure};

/// A type that a [`Gradient`] can interpolate.
pub trait GradientValue: Copy {
    /// Interpolates linearly from this value at `amount` 0 to `other` at 1.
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

/// A value that is interpolated linearly between keys over a particle's normalised lifetime, from 0 to 1.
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
    /// Creates a gradient from `(time, value)` keys in ascending order of time. It is constant before the first key and
    /// after the last.
    pub fn new(keys: impl IntoIterator<Item = (f32, T)>) -> Self {
        Self { keys: keys.into_iter().collect() }
    }

    /// The `(time, value)` keys.
    pub fn keys(&self) -> &[(f32, T)] {
        &self.keys
    }

    /// Evaluates the gradient at a time. With no keys, it returns the type's default.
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
            "the key times {times:?} of the emitter's {name} must be ascending and from 0 to 1"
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
