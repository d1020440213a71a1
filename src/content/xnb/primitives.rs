//! The primitive values of XNB files, which are stored inline with no type prefix.

use std::time::Duration;

use glam::{IVec2, Mat4, Quat, Vec2, Vec3, Vec4};

use super::input::XnbInput;
use super::multi_array;
use super::object::{XnbObject, XnbValue};
use crate::error::{Error, Result, bail, error};
use crate::fallible::try_collect;
use crate::graphics::{Color, Rectangle};
use crate::math::bounds::BoundingBox;
use crate::math::{BoundingFrustum, BoundingSphere, Plane, Ray};

/// A value that [`XnbInput::read`] can read.
///
/// These are the numbers, `bool`, `char`, `String`, glam's vectors, `Quat` and `Mat4`, `IVec2` for a `Point`,
/// `Duration` for a `TimeSpan`, `Color`, `Rectangle`, and the bounding volumes, `Plane` and `Ray` of
/// [`math`](crate::math). As an object, a `DateTime` becomes a `u64`, and a `Decimal` an `f64`.
#[allow(private_bounds, reason = "only this crate knows how values are stored")]
pub trait XnbPrimitive: XnbValue + Stored {}

pub(super) trait Stored: Sized {
    /// The minimum stored size in bytes.
    const BYTES: usize;

    fn read(input: &mut XnbInput<'_>) -> Result<Self>;
}

macro_rules! primitives {
    ($($type:ty: $bytes:expr, |$input:ident| $read:expr;)+) => {$(
        impl XnbValue for $type {}
        impl XnbPrimitive for $type {}

        impl Stored for $type {
            const BYTES: usize = $bytes;

            fn read($input: &mut XnbInput<'_>) -> Result<Self> {
                Ok($read)
            }
        }
    )+};
}

macro_rules! plain {
    ($($type:ty),+) => {
        primitives! {$(
            $type: size_of::<$type>(), |input| bytemuck::pod_read_unaligned(input.bytes(Self::BYTES)?);
        )+}
    };
}

plain!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64, Vec2, Vec3, Vec4, Quat, Mat4, IVec2);

primitives! {
    bool: 1, |input| input.read::<u8>()? != 0;
    char: 1, |input| character(input)?;
    String: 1, |input| input.text()?.to_owned();
    Duration: 8, |input| time_span(input.read()?)?;
    Color: 4, |input| color(bytemuck::cast(input.read::<u32>()?), input.version);
    Rectangle: 16, |input| Self::new(input.read()?, input.read()?, input.read()?, input.read()?);
    BoundingBox: 24, |input| Self::new(input.read()?, input.read()?);
    BoundingSphere: 16, |input| Self::new(input.read()?, input.read()?);
    BoundingFrustum: 64, |input| Self::new(input.read()?).map_err(Error::in_content)?;
    Plane: 16, |input| Self::new(input.read()?, input.read()?);
    Ray: 24, |input| Self::new(input.read()?, input.read()?);
}

fn character(input: &mut XnbInput<'_>) -> Result<char> {
    let mut bytes = [input.read::<u8>()?, 0, 0, 0];
    let length = (bytes[0].leading_ones() as usize).clamp(1, 4);
    bytes[1..length].copy_from_slice(input.bytes(length - 1)?);
    let bytes = &bytes[..length];
    let character = str::from_utf8(bytes).ok().and_then(|text| text.chars().next());
    character.ok_or_else(|| error!(Content, "the bytes {bytes:02X?} are not a UTF-8 character"))
}

fn time_span(ticks: i64) -> Result<Duration> {
    const TICKS_A_SECOND: u64 = 10_000_000;
    let Ok(ticks) = u64::try_from(ticks) else {
        bail!(Unsupported, "a TimeSpan of {ticks} ticks is below a Duration's limit of 0");
    };
    Ok(Duration::new(ticks / TICKS_A_SECOND, (ticks % TICKS_A_SECOND * 100) as u32))
}

/// XNA 3.1 has blue first.
pub(super) fn color([first, g, third, a]: [u8; 4], version: u8) -> Color {
    if version == 4 { Color::rgba(third, g, first, a) } else { Color::rgba(first, g, third, a) }
}

/// Reads a .NET `Decimal`: a 96-bit integer, then its decimal scale and its sign.
fn decimal(input: &mut XnbInput<'_>) -> Result<f64> {
    let digits = u128::from(input.read::<u64>()?) | u128::from(input.read::<u32>()?) << 64;
    let flags = input.read::<i32>()?;
    Ok((digits as f64 / 10f64.powi(flags >> 16 & 0xFF)).copysign(flags.into()))
}

type Read = fn(&mut XnbInput<'_>) -> Result<XnbObject>;

/// The functions that read a .NET or XNA struct alone, in a length-prefixed list, and in a multidimensional array.
#[derive(Clone, Copy)]
pub(super) struct Primitive {
    pub one: Read,
    pub list: Read,
    pub multi_array: Read,
}

fn several<T: XnbPrimitive>(input: &mut XnbInput<'_>, count: usize) -> Result<Vec<T>> {
    input.check_count(count, T::BYTES)?;
    try_collect((0..count).map(|_| input.read()))
}

impl Primitive {
    pub fn of<T: XnbPrimitive>() -> Self {
        let list: Read = |input| {
            let count = input.count()?;
            several::<T>(input, count).map(XnbObject::new)
        };
        Self {
            one: |input| input.read::<T>().map(XnbObject::new),
            list,
            multi_array: |input| multi_array::read(input, several::<T>),
        }
    }

    /// Looks up a primitive by its unqualified type name.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "Boolean" => Self::of::<bool>(),
            "Byte" => Self::of::<u8>(),
            "SByte" => Self::of::<i8>(),
            "Int16" => Self::of::<i16>(),
            "UInt16" => Self::of::<u16>(),
            "Int32" => Self::of::<i32>(),
            "UInt32" => Self::of::<u32>(),
            "Int64" => Self::of::<i64>(),
            "UInt64" | "DateTime" => Self::of::<u64>(),
            "Single" => Self::of::<f32>(),
            "Double" => Self::of::<f64>(),
            "Char" => Self::of::<char>(),
            "TimeSpan" => Self::of::<Duration>(),
            "Vector2" => Self::of::<Vec2>(),
            "Vector3" => Self::of::<Vec3>(),
            "Vector4" => Self::of::<Vec4>(),
            "Quaternion" => Self::of::<Quat>(),
            "Matrix" => Self::of::<Mat4>(),
            "Point" => Self::of::<IVec2>(),
            "Color" => Self::of::<Color>(),
            "Rectangle" => Self::of::<Rectangle>(),
            "BoundingBox" => Self::of::<BoundingBox>(),
            "BoundingSphere" => Self::of::<BoundingSphere>(),
            "Plane" => Self::of::<Plane>(),
            "Ray" => Self::of::<Ray>(),
            "Decimal" => Self {
                one: |input| decimal(input).map(XnbObject::new),
                list: |input| input.counted(decimal).map(XnbObject::new),
                multi_array: |input| {
                    multi_array::read(input, |input, count| input.several(count, decimal))
                },
            },
            _ => return None,
        })
    }
}
