//! `Curve`.

use super::input::XnbInput;
use super::object::XnbValue;
use crate::error::{Error, Result, error};
use crate::math::{Curve, CurveContinuity, CurveKey, CurveLoopType};

impl XnbValue for Curve {}

fn one_of<T: Copy>(input: &mut XnbInput<'_>, name: &str, values: &[T]) -> Result<T> {
    let number: i32 = input.read()?;
    values
        .get(number as usize)
        .copied()
        .ok_or_else(|| error!(Content, "{number} is not a valid {name}"))
}

pub(super) fn read(input: &mut XnbInput<'_>) -> Result<Curve> {
    use CurveLoopType::{Constant, Cycle, CycleOffset, Linear, Oscillate};
    let mut loop_type =
        || one_of(input, "CurveLoopType", &[Constant, Cycle, CycleOffset, Oscillate, Linear]);
    let (pre_loop, post_loop) = (loop_type()?, loop_type()?);
    let keys = input.counted(|input| {
        let key =
            CurveKey::new(input.read()?, input.read()?).with_tangents(input.read()?, input.read()?);
        Ok(key.with_continuity(one_of(
            input,
            "CurveContinuity",
            &[CurveContinuity::Smooth, CurveContinuity::Step],
        )?))
    })?;
    let mut curve = Curve::new(keys).map_err(Error::in_content)?;
    (curve.pre_loop, curve.post_loop) = (pre_loop, post_loop);
    Ok(curve)
}
