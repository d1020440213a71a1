//! XNA's `Curve`: a keyframed value.

use crate::error::{Result, ensure};

/// An animation curve: a function of one number, defined by keys joined with cubic Hermite splines.
///
/// ```
/// use cna_llgl::math::{Curve, CurveKey, CurveLoopType, CurveTangent};
///
/// let mut height = Curve::new([CurveKey::new(0.0, 0.0), CurveKey::new(2.0, 10.0)])?;
/// height.compute_tangents(CurveTangent::Linear, CurveTangent::Linear);
/// height.post_loop = CurveLoopType::Oscillate;
/// assert_eq!([height.evaluate(0.5), height.evaluate(3.5)], [2.5, 2.5]);
/// # Ok::<(), cna_llgl::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "CurveKeyCollection")]
pub struct Curve {
    /// How the curve is extrapolated before its first key.
    pub pre_loop: CurveLoopType,
    /// How the curve is extrapolated after its last key.
    pub post_loop: CurveLoopType,
    keys: Vec<CurveKey>,
}

/// A keyframe of a [`Curve`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurveKey {
    /// The key's position on the curve's axis, often a time.
    pub position: f32,
    /// The curve's value at that position.
    pub value: f32,
    /// The incoming tangent, as a change in value over the whole preceding segment.
    pub tangent_in: f32,
    /// The outgoing tangent, as a change in value over the whole following segment.
    pub tangent_out: f32,
    /// The interpolation from this key to the next.
    pub continuity: CurveContinuity,
}

/// How a [`Curve`] interpolates from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CurveContinuity {
    /// Follows a Hermite spline.
    #[default]
    Smooth,
    /// Keeps the key's value until the next key.
    Step,
}

/// How a [`Curve`] is extrapolated outside its keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CurveLoopType {
    /// Keeps the value of the nearest key.
    #[default]
    Constant,
    /// Repeats the curve.
    Cycle,
    /// Repeats the curve, offsetting each cycle to start at the value where the last one ended.
    CycleOffset,
    /// Plays the curve alternately forwards and backwards (ping-pong).
    Oscillate,
    /// Continues in a straight line, changing by the nearest key's outer tangent per unit of position.
    Linear,
}

/// How [`Curve::compute_tangents`] chooses a tangent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CurveTangent {
    /// The tangent is 0.
    Flat,
    /// The tangent points at the neighbouring key on its side.
    Linear,
    /// The tangent is parallel to the line between the two neighbouring keys.
    Smooth,
}

impl CurveKey {
    /// A smooth key with flat tangents.
    pub const fn new(position: f32, value: f32) -> Self {
        Self {
            position,
            value,
            tangent_in: 0.0,
            tangent_out: 0.0,
            continuity: CurveContinuity::Smooth,
        }
    }

    /// The same key with these tangents.
    #[must_use]
    pub const fn with_tangents(self, tangent_in: f32, tangent_out: f32) -> Self {
        Self { tangent_in, tangent_out, ..self }
    }

    /// The same key with this continuity.
    #[must_use]
    pub const fn with_continuity(self, continuity: CurveContinuity) -> Self {
        Self { continuity, ..self }
    }

    fn checked(self) -> Result<Self> {
        let numbers = [self.position, self.value, self.tangent_in, self.tangent_out];
        ensure!(numbers.iter().all(|n| n.is_finite()), InvalidArgument, "{self:?} is not finite");
        Ok(self)
    }
}

impl Curve {
    /// Creates a curve from keys in any order. Keys at the same position keep their order, and form a
    /// discontinuity.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a key has a number that is not finite.
    pub fn new(keys: impl IntoIterator<Item = CurveKey>) -> Result<Self> {
        let mut keys: Vec<CurveKey> =
            keys.into_iter().map(CurveKey::checked).collect::<Result<_>>()?;
        keys.sort_by(|a, b| a.position.total_cmp(&b.position));
        Ok(Self { keys, ..Self::default() })
    }

    /// The keys, sorted by position.
    pub fn keys(&self) -> &[CurveKey] {
        &self.keys
    }

    /// Adds a key after any others at its position, and returns its index.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn add_key(&mut self, key: CurveKey) -> Result<usize> {
        let index = self.keys.partition_point(|own| own.position <= key.position);
        self.keys.insert(index, key.checked()?);
        Ok(index)
    }

    /// Removes and returns the key at `index`, if there is one.
    pub fn remove_key(&mut self, index: usize) -> Option<CurveKey> {
        (index < self.keys.len()).then(|| self.keys.remove(index))
    }

    /// Whether the curve has at most one key.
    pub fn is_constant(&self) -> bool {
        self.keys.len() <= 1
    }

    /// Computes the tangents of every key from its neighbours.
    pub fn compute_tangents(&mut self, incoming: CurveTangent, outgoing: CurveTangent) {
        (0..self.keys.len()).for_each(|index| self.set_tangents(index, incoming, outgoing));
    }

    /// Computes the tangents of one key from its neighbours.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](crate::ErrorKind::OutOfRange) if there is no such key.
    pub fn compute_tangent(
        &mut self,
        index: usize,
        incoming: CurveTangent,
        outgoing: CurveTangent,
    ) -> Result<()> {
        let count = self.keys.len();
        ensure!(index < count, OutOfRange, "there is no key {index}; the curve has {count}");
        self.set_tangents(index, incoming, outgoing);
        Ok(())
    }

    fn set_tangents(&mut self, index: usize, incoming: CurveTangent, outgoing: CurveTangent) {
        let key = self.keys[index];
        let (before, after) =
            (self.keys[index.saturating_sub(1)], *self.keys.get(index + 1).unwrap_or(&key));
        let span = after.position - before.position;
        let tangent = |kind: CurveTangent, from: CurveKey, to: CurveKey| match kind {
            CurveTangent::Linear => to.value - from.value,
            CurveTangent::Smooth if span > 0.0 => {
                (after.value - before.value) * ((to.position - from.position) / span)
            }
            CurveTangent::Smooth | CurveTangent::Flat => 0.0,
        };
        self.keys[index] =
            key.with_tangents(tangent(incoming, before, key), tangent(outgoing, key, after));
    }

    /// The curve's value at `position`, or 0 if it has no keys.
    pub fn evaluate(&self, position: f32) -> f32 {
        let [first, .., last] = self.keys[..] else {
            return self.keys.first().map_or(0.0, |key| key.value);
        };
        let (kind, end, slope) = match position {
            _ if position < first.position => (self.pre_loop, first, first.tangent_in),
            _ if position > last.position => (self.post_loop, last, last.tangent_out),
            _ => return self.between_keys(position),
        };
        let (start, span) =
            (f64::from(first.position), f64::from(last.position) - f64::from(first.position));
        let rounds = ((f64::from(position) - start) / span).floor();
        let phase = f64::from(position) - start - rounds * span;
        let at = |phase: f64| self.between_keys((start + phase) as f32);
        match kind {
            CurveLoopType::Linear => end.value + slope * (position - end.position),
            _ if !rounds.is_finite() => end.value,
            CurveLoopType::Constant => end.value,
            CurveLoopType::Cycle => at(phase),
            CurveLoopType::CycleOffset => at(phase) + rounds as f32 * (last.value - first.value),
            CurveLoopType::Oscillate => at(if rounds % 2.0 == 0.0 { phase } else { span - phase }),
        }
    }

    /// Interpolates within the keys, of which there must be at least two.
    fn between_keys(&self, position: f32) -> f32 {
        let next =
            self.keys.partition_point(|key| key.position < position).clamp(1, self.keys.len() - 1);
        let (from, to) = (self.keys[next - 1], self.keys[next]);
        let length = to.position - from.position;
        let t =
            if length > 0.0 { ((position - from.position) / length).clamp(0.0, 1.0) } else { 0.0 };
        if from.continuity == CurveContinuity::Step {
            return if t < 1.0 { from.value } else { to.value };
        }
        let (square, cube) = (t * t, t * t * t);
        let blend = 3.0 * square - 2.0 * cube;
        (1.0 - blend) * from.value
            + blend * to.value
            + (cube - 2.0 * square + t) * from.tangent_out
            + (cube - square) * to.tangent_in
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn curve(points: &[(f32, f32)]) -> Curve {
        Curve::new(points.iter().map(|&(position, value)| CurveKey::new(position, value))).unwrap()
    }

    #[test]
    fn a_segment_is_a_hermite_spline_or_a_step() -> Result<()> {
        let step =
            CurveKey::new(6.0, 5.0).with_tangents(-8.0, 0.0).with_continuity(CurveContinuity::Step);
        let mut curve = Curve::new([step, CurveKey::new(2.0, 1.0).with_tangents(0.0, 8.0)])?;
        assert_eq!(curve.add_key(CurveKey::new(8.0, 9.0))?, 2);
        // Halfway, the weights are 1/2 for each value, and 1/8 and -1/8 for the tangents.
        assert_eq!(
            [2.0, 4.0, 6.0, 7.9, 8.0].map(|at| curve.evaluate(at)),
            [1.0, 5.0, 5.0, 5.0, 9.0]
        );
        // A quarter of the way, the weights are 27/32, 5/32, 9/64 and -3/64.
        assert_eq!(curve.evaluate(3.0), (27.0 + 25.0) / 32.0 + (72.0 + 24.0) / 64.0);
        assert!(curve.add_key(CurveKey::new(f32::NAN, 0.0)).is_err() && curve.keys().len() == 3);
        Ok(())
    }

    #[test]
    fn each_loop_type_goes_on_in_its_own_way() {
        let ends = [
            CurveKey::new(1.0, 10.0).with_tangents(3.0, 8.0),
            CurveKey::new(5.0, 18.0).with_tangents(8.0, -1.0),
        ];
        let mut line = Curve::new(ends).unwrap();
        for (kind, expected) in [
            (CurveLoopType::Constant, [10.0, 10.0, 18.0, 18.0]),
            (CurveLoopType::Cycle, [16.0, 16.0, 12.0, 12.0]),
            (CurveLoopType::CycleOffset, [0.0, 8.0, 20.0, 28.0]),
            (CurveLoopType::Oscillate, [16.0, 12.0, 16.0, 12.0]),
            (CurveLoopType::Linear, [-5.0, 7.0, 17.0, 13.0]),
        ] {
            (line.pre_loop, line.post_loop) = (kind, kind);
            assert_eq!([-4.0, 0.0, 6.0, 10.0].map(|at| line.evaluate(at)), expected, "{kind:?}");
        }
        let jump = Curve { post_loop: CurveLoopType::Cycle, ..curve(&[(1.0, 2.0), (1.0, 3.0)]) };
        assert_eq!([jump.evaluate(1.0), jump.evaluate(9.0)], [2.0, 3.0]);
        assert_eq!([curve(&[]).evaluate(1.0), curve(&[(0.0, 4.0)]).evaluate(1.0)], [0.0, 4.0]);
    }

    #[test]
    fn tangents_follow_the_neighbours() {
        let mut curve = curve(&[(0.0, 0.0), (1.0, 6.0), (4.0, 8.0)]);
        let mut tangents = |kind| {
            curve.compute_tangents(kind, kind);
            curve.keys().iter().map(|key| [key.tangent_in, key.tangent_out]).collect::<Vec<_>>()
        };
        assert_eq!(tangents(CurveTangent::Linear), [[0.0, 6.0], [6.0, 2.0], [2.0, 0.0]]);
        assert_eq!(tangents(CurveTangent::Smooth), [[0.0, 6.0], [2.0, 6.0], [2.0, 0.0]]);
        assert_eq!(tangents(CurveTangent::Flat), [[0.0; 2]; 3]);
    }
}
