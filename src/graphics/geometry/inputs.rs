//! Which shader inputs some vertices feed, or a program reads.

use super::usage::VertexSemantic;
use super::{VertexElementFormat, VertexElementUsage};
use crate::error::{Error, Result, ensure, error};

/// A set of shader input locations, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Inputs {
    present: u16,
    integer: u16,
    unsigned: u16,
    /// Those that hold another semantic than their own, and by location which.
    borrowed: u16,
    borrowers: [u8; 16],
    /// Whether they are a model's, and are to be skinned or morphed.
    pub is_deformed: bool,
    /// Whether they then have morphs, or more than four bones.
    pub has_model_data: bool,
}

impl Inputs {
    pub const fn single(location: u32, integer: bool) -> Self {
        Self { integer: (integer as u16) << location, ..Self::floats(1 << location) }
    }

    pub const fn floats(locations: u16) -> Self {
        Self {
            present: locations,
            integer: 0,
            unsigned: 0,
            borrowed: 0,
            borrowers: [0; 16],
            is_deformed: false,
            has_model_data: false,
        }
    }

    pub(super) const fn of_format(location: u32, format: VertexElementFormat) -> Self {
        let unsigned = (matches!(format, VertexElementFormat::Byte4) as u16) << location;
        Self { unsigned, ..Self::single(location, format.native().is_integer()) }
    }

    /// Of a single location.
    pub(super) fn lent_to(mut self, borrower: Option<VertexSemantic>) -> Self {
        if let Some(semantic) = borrower {
            self.borrowed = self.present;
            self.borrowers[self.present.trailing_zeros() as usize] = semantic.to_byte();
        }
        self
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.present & other.present != 0
    }

    #[inline]
    pub const fn union(self, other: Self) -> Self {
        let borrowers = u128::from_ne_bytes(self.borrowers) | u128::from_ne_bytes(other.borrowers);
        Self {
            present: self.present | other.present,
            integer: self.integer | other.integer,
            unsigned: self.unsigned | other.unsigned,
            borrowed: self.borrowed | other.borrowed,
            borrowers: borrowers.to_ne_bytes(),
            ..self
        }
    }

    pub fn without(self, other: Self) -> Self {
        Self {
            present: self.present & !other.present,
            integer: self.integer & !other.present,
            ..self
        }
    }

    fn first_usage(bits: u16) -> VertexElementUsage {
        VertexElementUsage::BY_LOCATION[bits.trailing_zeros() as usize]
    }

    /// In words, what the first of these locations holds.
    fn describe(&self, bits: u16) -> String {
        let location = bits.trailing_zeros() as usize;
        match self.borrowed >> location & 1 {
            0 => format!("{:?}", Self::first_usage(bits)),
            _ => format!("{:?}", VertexSemantic::from_byte(self.borrowers[location])),
        }
    }

    #[inline]
    pub fn join(self, other: Self) -> Result<Self> {
        if self.overlaps(other) { Err(self.clash(other)) } else { Ok(self.union(other)) }
    }

    #[cold]
    fn clash(self, other: Self) -> Error {
        let both = self.present & other.present;
        match (self.describe(both), other.describe(both)) {
            (first, second) if first == second => {
                error!(InvalidArgument, "the vertices have {first} twice")
            }
            (first, second) => error!(
                InvalidArgument,
                "{first} and {second} both need location {}; put them in one stream",
                both.trailing_zeros()
            ),
        }
    }

    /// Checks that these inputs are all that an effect reads, and of the right kind.
    #[inline]
    pub fn check_feeds(self, read: Self) -> Result<()> {
        let missing = read.present & (!self.present | (self.borrowed ^ read.borrowed));
        ensure!(
            missing == 0,
            InvalidArgument,
            "the effect reads {:?}, which the vertices lack",
            Self::first_usage(missing)
        );
        let mismatched = (read.integer ^ self.integer) & read.present;
        ensure!(
            mismatched == 0,
            InvalidArgument,
            "the effect and the vertices disagree on whether {:?} holds integers; only Byte4, \
             Short2 and Short4 do",
            Self::first_usage(mismatched)
        );
        Ok(())
    }
}

/// For programs that are linked to suit their vertices.
#[cfg(feature = "content")]
impl Inputs {
    /// What the likeliest vertices with these semantics feed: floats, and bytes for blend indices.
    pub fn assumed(semantics: &[VertexSemantic]) -> Result<Self> {
        let indices = VertexSemantic::of(VertexElementUsage::BlendIndices, None)?;
        let locations = super::usage::locate(semantics.iter().copied().map(Ok), true)?;
        let each = semantics.iter().zip(locations).map(|(&semantic, (location, borrower))| {
            use VertexElementFormat::{Byte4, Vector4};
            Self::of_format(location, if semantic == indices { Byte4 } else { Vector4 })
                .lent_to(borrower)
        });
        Ok(each.fold(Self::default(), Self::union))
    }

    /// The location that feeds a semantic, whether it has integers, and whether those are unsigned.
    pub fn find(&self, semantic: VertexSemantic) -> Option<(u32, bool, bool)> {
        let has = |bits: u16, location: u32| bits >> location & 1 != 0;
        let borrowed = (0..16).find(|&location| {
            has(self.borrowed, location) && self.borrowers[location as usize] == semantic.to_byte()
        });
        let own = semantic.own_location().filter(|&at| has(self.present & !self.borrowed, at));
        borrowed.or(own).map(|at| (at, has(self.integer, at), has(self.unsigned, at)))
    }

    /// What a program reads, given that it was linked for vertices that feed `fed`.
    pub fn borrowing_as(self, fed: Self) -> Self {
        Self { borrowed: fed.borrowed & self.present, ..self }
    }

    pub fn borrowed_locations(&self) -> u16 {
        self.borrowed
    }
}
