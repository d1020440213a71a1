//! What a cell holds.

use std::fmt;
use std::num::NonZeroU32;

use cna_llgl::anyhow::{Context, Result};

const ID_BITS: u32 = 18;
pub(crate) const MAX_TILES: u32 = 1 << ID_BITS;
pub(crate) const MAX_TILESETS: usize = 1023;

/// The flips have the bits that they have in Tiled's files.
pub(crate) const FLIPS: u32 = 0xF000_0000;
const HORIZONTAL: u32 = 1 << 31;
const VERTICAL: u32 = 1 << 30;
const DIAGONAL: u32 = 1 << 29;
const HEXAGONAL: u32 = 1 << 28;

/// A tile of one of a map's tilesets, with its flips. An `Option<Tile>` takes four bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[must_use]
pub struct Tile(NonZeroU32);

impl Tile {
    /// The tile with an id in the tileset at an index of [`TileMap::tilesets`](crate::TileMap::tilesets).
    /// A sheet's ids count from 0, row by row.
    ///
    /// # Errors
    ///
    /// Past 1,023 tilesets or 262,144 tiles.
    pub fn new(tileset: usize, id: u32) -> Result<Self> {
        let fits = tileset < MAX_TILESETS && id < MAX_TILES;
        let bits = fits.then(|| (tileset as u32 + 1) << ID_BITS | id).and_then(NonZeroU32::new);
        bits.map(Self).with_context(|| {
            format!(
                "tile {id} of tileset {tileset} is past the limits of {MAX_TILES} tiles and \
                 {MAX_TILESETS} tilesets"
            )
        })
    }

    /// The index of its tileset.
    #[inline]
    pub fn tileset(self) -> usize {
        ((self.0.get() & !FLIPS) >> ID_BITS) as usize - 1
    }

    /// Its id within its tileset.
    #[inline]
    pub fn id(self) -> u32 {
        self.0.get() % MAX_TILES
    }

    /// The same tile with no flips, to compare with others.
    pub fn unflipped(self) -> Self {
        self.with_bits(FLIPS, false)
    }

    #[inline]
    pub(crate) fn with_bits(self, bits: u32, are_set: bool) -> Self {
        let bits = if are_set { self.0.get() | bits } else { self.0.get() & !bits };
        Self(NonZeroU32::new(bits).expect("the tileset's bits stay"))
    }

    /// Mirrors it left for right.
    pub fn with_horizontal_flip(self, is_flipped: bool) -> Self {
        self.with_bits(HORIZONTAL, is_flipped)
    }

    /// Mirrors it top for bottom.
    pub fn with_vertical_flip(self, is_flipped: bool) -> Self {
        self.with_bits(VERTICAL, is_flipped)
    }

    /// Swaps its x and y before the other flips. With the horizontal flip, that is a quarter turn clockwise.
    /// On a hexagonal map it turns the tile clockwise by 60° instead, after the other flips.
    pub fn with_diagonal_flip(self, is_flipped: bool) -> Self {
        self.with_bits(DIAGONAL, is_flipped)
    }

    /// On a hexagonal map, turns it clockwise by 120°.
    pub fn with_hexagonal_turn(self, is_turned: bool) -> Self {
        self.with_bits(HEXAGONAL, is_turned)
    }

    /// See [`with_horizontal_flip`](Self::with_horizontal_flip).
    #[inline]
    pub fn has_horizontal_flip(self) -> bool {
        self.0.get() & HORIZONTAL != 0
    }

    /// See [`with_vertical_flip`](Self::with_vertical_flip).
    #[inline]
    pub fn has_vertical_flip(self) -> bool {
        self.0.get() & VERTICAL != 0
    }

    /// See [`with_diagonal_flip`](Self::with_diagonal_flip).
    #[inline]
    pub fn has_diagonal_flip(self) -> bool {
        self.0.get() & DIAGONAL != 0
    }

    /// See [`with_hexagonal_turn`](Self::with_hexagonal_turn).
    #[inline]
    pub fn has_hexagonal_turn(self) -> bool {
        self.0.get() & HEXAGONAL != 0
    }

    #[inline]
    pub(crate) fn is_upright_in_tileset_of(self, other: Self) -> bool {
        const TILESET: u32 = !FLIPS & !(MAX_TILES - 1);
        self.0.get() & (TILESET | DIAGONAL | HEXAGONAL) == other.0.get() & TILESET
    }

    #[inline]
    pub(crate) fn is_turned(self) -> bool {
        self.0.get() & (DIAGONAL | HEXAGONAL) != 0
    }
}

impl fmt::Debug for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tile({} of tileset {}", self.id(), self.tileset())?;
        let names = [
            (HORIZONTAL, "horizontal flip"),
            (VERTICAL, "vertical flip"),
            (DIAGONAL, "diagonal flip"),
            (HEXAGONAL, "hexagonal turn"),
        ];
        let mut flips = names.iter().filter(|flip| self.0.get() & flip.0 != 0);
        flips.try_for_each(|flip| write!(f, ", {}", flip.1))?;
        f.write_str(")")
    }
}
