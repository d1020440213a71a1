//! A shelf packer, which packs rectangles into a square in rows.

use glam::UVec2;

#[derive(Debug)]
pub(super) struct Shelves {
    side: u32,
    shelves: Vec<Shelf>,
}

#[derive(Debug)]
struct Shelf {
    top: u32,
    height: u32,
    used: u32,
}

impl Shelves {
    pub fn new(side: u32) -> Self {
        Self { side, shelves: Vec::new() }
    }

    pub fn side(&self) -> u32 {
        self.side
    }

    /// Marks the whole square as full.
    pub fn close(&mut self) {
        self.shelves = vec![Shelf { top: 0, height: self.side, used: self.side }];
    }

    /// Allocates a rectangle, and returns its top left corner.
    pub fn place(&mut self, size: UVec2) -> Option<UVec2> {
        let side = self.side;
        let bottom = self.shelves.last().map_or(0, |shelf| shelf.top + shelf.height);
        let can_open = size.x <= side && bottom + size.y <= side;
        let lowest = (self.shelves.iter_mut())
            .filter(|shelf| size.y <= shelf.height && shelf.used + size.x <= side)
            .min_by_key(|shelf| shelf.height);
        match lowest {
            // A shelf of more than twice the height would be mostly wasted.
            Some(shelf) if shelf.height <= size.y * 2 || !can_open => {
                shelf.used += size.x;
                Some(UVec2::new(shelf.used - size.x, shelf.top))
            }
            _ if can_open => {
                self.shelves.push(Shelf { top: bottom, height: size.y, used: size.x });
                Some(UVec2::new(0, bottom))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rectangles_stay_inside_never_overlap_and_fill_most_of_the_square() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut shelves = Shelves::new(256);
        let mut taken = vec![false; 256 * 256];
        loop {
            let size = UVec2::new(random.u32(3..20), random.u32(8..20));
            let Some(corner) = shelves.place(size) else { break };
            assert!((corner + size).max_element() <= 256);
            for y in corner.y..corner.y + size.y {
                for x in corner.x..corner.x + size.x {
                    assert!(!std::mem::replace(&mut taken[(y * 256 + x) as usize], true));
                }
            }
        }
        assert!(taken.iter().filter(|&&texel| texel).count() > 256 * 256 * 6 / 10);
    }
}
