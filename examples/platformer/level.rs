//! The tile map, read from `level.txt`.
//!
//! `#` is ground, `=` a plank, `~` water, `^` spikes, `J` a spring, `T` a tree, `L` a lantern and
//! `F` the goal. `P` starts the player, `s` a slime and `o` a coin.

use std::rc::Rc;

use cna_llgl::GraphicsDevice;
use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::content::{Asset, AssetFile, Dependencies};
use cna_llgl::glam::{IVec2, Vec2};

/// The side of a tile, in pixels.
pub const TILE: f32 = 16.0;

#[derive(Clone)]
pub struct Level {
    rows: Rc<[Vec<u8>]>,
}

impl Asset for Level {
    const EXTENSIONS: &[&str] = &["txt"];
    type Data = String;

    fn read(file: &mut AssetFile<'_>) -> Result<String> {
        Ok(file.text()?)
    }

    fn upload(text: String, _: &mut GraphicsDevice, _: &mut Dependencies<'_>) -> Result<Self> {
        Self::parse(&text)
    }
}

impl Level {
    pub fn parse(text: &str) -> Result<Self> {
        let rows: Rc<[Vec<u8>]> = text.lines().map(Vec::from).collect();
        let is_whole =
            rows.len() >= 12 && rows.iter().all(|row| row.len() == rows[0].len().max(20));
        ensure!(is_whole, "a level needs 12 or more rows of one length, 20 at least");
        Ok(Self { rows })
    }

    fn cells(&self) -> IVec2 {
        IVec2::new(self.rows[0].len() as i32, self.rows.len() as i32)
    }

    pub fn size(&self) -> Vec2 {
        self.cells().as_vec2() * TILE
    }

    /// The map's edges repeat outwards.
    pub fn tile(&self, cell: IVec2) -> u8 {
        let cell = cell.clamp(IVec2::ZERO, self.cells() - 1);
        self.rows[cell.y as usize][cell.x as usize]
    }

    pub fn tile_at(&self, point: Vec2) -> u8 {
        self.tile((point / TILE).floor().as_ivec2())
    }

    /// The middle of the bottom edge of each tile of a kind.
    pub fn find(&self, tile: u8) -> impl Iterator<Item = Vec2> {
        let cells = self.cells();
        (0..cells.x)
            .flat_map(move |x| (0..cells.y).map(move |y| IVec2::new(x, y)))
            .filter(move |&cell| self.tile(cell) == tile)
            .map(|cell| (cell.as_vec2() + Vec2::new(0.5, 1.0)) * TILE)
    }
}
