//! The packed contents of a cell.

use std::fmt;
use std::num::NonZeroU32;

use cna_llgl::anyhow::{Context, Result};

const ID_BITS: u32 = 18;
pub(crate) const MAX_TILES: u32 = 1 << ID_BITS;
pub(crate) const MAX_TILESETS: usize = 1023;

/// The flip flags, in the same bits as in Tiled's global tile IDs.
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
    /// Creates a tile from an index into [`TileMap::tilesets`](crate::TileMap::tilesets) and a local tile ID.
    ///
    /// In a sheet, IDs count from 0, row by row.
    ///
    /// # Errors
    ///
    /// If `tileset` is 1,023 or more, or `id` is 262,144 or more.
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

    /// The index of the tile's tileset in [`TileMap::tilesets`](crate::TileMap::tilesets).
    #[inline]
    pub fn tileset(self) -> usize {
        ((self.0.get() & !FLIPS) >> ID_BITS) as usize - 1
    }

    /// The tile's local ID within its tileset.
    #[inline]
    pub fn id(self) -> u32 {
        self.0.get() % MAX_TILES
    }

    /// Returns the tile without flips or rotation, for comparing tiles.
    pub fn unflipped(self) -> Self {
        self.with_bits(FLIPS, false)
    }

    #[inline]
    pub(crate) fn with_bits(self, bits: u32, are_set: bool) -> Self {
        let bits = if are_set { self.0.get() | bits } else { self.0.get() & !bits };
        Self(NonZeroU32::new(bits).expect("the tileset's bits stay"))
    }

    /// Sets whether the tile is mirrored horizontally.
    pub fn with_horizontal_flip(self, is_flipped: bool) -> Self {
        self.with_bits(HORIZONTAL, is_flipped)
    }

    /// Sets whether the tile is mirrored vertically.
    pub fn with_vertical_flip(self, is_flipped: bool) -> Self {
        self.with_bits(VERTICAL, is_flipped)
    }

    /// Sets whether the tile's x and y axes are swapped, before the other flips.
    ///
    /// Together with the horizontal flip, this rotates the tile 90° clockwise. On a hexagonal map, the flag instead
    /// rotates the tile 60° clockwise, after the other flips.
    pub fn with_diagonal_flip(self, is_flipped: bool) -> Self {
        self.with_bits(DIAGONAL, is_flipped)
    }

    /// Sets whether the tile is rotated 120° clockwise. Only hexagonal maps use this flag.
    pub fn with_hexagonal_rotation(self, is_rotated: bool) -> Self {
        self.with_bits(HEXAGONAL, is_rotated)
    }

    /// Whether the tile is mirrored horizontally.
    #[inline]
    pub fn has_horizontal_flip(self) -> bool {
        self.0.get() & HORIZONTAL != 0
    }

    /// Whether the tile is mirrored vertically.
    #[inline]
    pub fn has_vertical_flip(self) -> bool {
        self.0.get() & VERTICAL != 0
    }

    /// Whether the tile has the [diagonal flip](Self::with_diagonal_flip).
    #[inline]
    pub fn has_diagonal_flip(self) -> bool {
        self.0.get() & DIAGONAL != 0
    }

    /// Whether the tile is rotated 120° clockwise on a hexagonal map.
    #[inline]
    pub fn has_hexagonal_rotation(self) -> bool {
        self.0.get() & HEXAGONAL != 0
    }

    #[inline]
    pub(crate) fn is_unrotated_in_tileset_of(self, other: Self) -> bool {
        const TILESET: u32 = !FLIPS & !(MAX_TILES - 1);
        self.0.get() & (TILESET | DIAGONAL | HEXAGONAL) == other.0.get() & TILESET
    }

    #[inline]
    pub(crate) fn is_rotated(self) -> bool {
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
            (HEXAGONAL, "hexagonal rotation"),
        ];
        let mut flips = names.iter().filter(|flip| self.0.get() & flip.0 != 0);
        flips.try_for_each(|flip| write!(f, ", {}", flip.1))?;
        f.write_str(")")
    }
}
