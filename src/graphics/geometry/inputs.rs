//! The shader inputs that vertices supply, or that a program reads.

use super::VertexElementUsage;
use crate::error::{Error, Result, ensure, error};

/// A set of shader input locations, one bit each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Inputs {
    present: u16,
    integer: u16,
    /// The locations that carry a semantic other than their default one.
    borrowed: u16,
    /// Whether the vertices are a model's, to be skinned or morphed.
    pub is_deformed: bool,
    /// Whether those vertices have morph targets, or more than four bone influences.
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
            borrowed: 0,
            is_deformed: false,
            has_model_data: false,
        }
    }

    /// Marks the present inputs among `locations` as borrowed.
    pub fn borrowing(self, locations: u16) -> Self {
        Self { borrowed: self.present & locations, ..self }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.present & other.present != 0
    }

    #[inline]
    pub const fn union(self, other: Self) -> Self {
        Self {
            present: self.present | other.present,
            integer: self.integer | other.integer,
            borrowed: self.borrowed | other.borrowed,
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

    #[inline]
    pub fn join(self, other: Self) -> Result<Self> {
        if self.overlaps(other) { Err(self.clash(other)) } else { Ok(self.union(other)) }
    }

    #[cold]
    fn clash(self, other: Self) -> Error {
        let both = self.present & other.present;
        let (usage, location) = (Self::first_usage(both), both.trailing_zeros());
        if (self.borrowed | other.borrowed) >> location & 1 == 0 {
            return error!(InvalidArgument, "the vertices have {usage:?} twice");
        }
        error!(
            InvalidArgument,
            "an element with a usage index has borrowed location {location}, that of {usage:?}, \
             and another stream needs it too; put the two in one stream"
        )
    }

    /// Checks that these inputs include every one that an effect reads, with matching integer or float types.
    #[inline]
    pub fn check_supplies(self, read: Self) -> Result<()> {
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
            "the effect and the vertices disagree on whether {:?} contains integers; only Byte4, \
             Short2 and Short4 do",
            Self::first_usage(mismatched)
        );
        Ok(())
    }
}
