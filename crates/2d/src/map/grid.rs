//! Conversion between cell coordinates and pixels.

use cna_llgl::glam::{IVec2, Mat2, Vec2, Vec2Swizzles, ivec2, vec2};

use super::cells::MAX_CELL;

/// Which way a staggered or hexagonal map is staggered: Tiled's "Stagger Axis".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StaggerAxis {
    /// Every other column is shifted down by half a cell. Hexagons are flat-topped.
    X,
    /// Every other row is shifted right by half a cell. Hexagons are pointy-topped.
    Y,
}

/// Which rows or columns of a staggered or hexagonal map are shifted: Tiled's "Stagger Index".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StaggerIndex {
    /// Rows or columns 1, 3, 5 and so on.
    Odd,
    /// Rows or columns 0, 2, 4 and so on.
    Even,
}

/// How a map's cells are laid out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Orientation {
    /// Rectangles in rows and columns.
    Orthogonal,
    /// Diamonds, with x running down to the right and y down to the left.
    Isometric,
    /// Parallelograms.
    Oblique {
        /// The horizontal offset per row in x, and the vertical offset per column in y, in pixels.
        skew: Vec2,
    },
    /// Diamonds, with every other row or column shifted by half a cell: Tiled's "Isometric (Staggered)".
    Staggered {
        /// Whether rows or columns are shifted.
        stagger_axis: StaggerAxis,
        /// Whether the odd or the even ones are shifted.
        stagger_index: StaggerIndex,
    },
    /// Hexagons, with every other row or column shifted by half a cell.
    Hexagonal {
        /// Whether rows or columns are shifted.
        stagger_axis: StaggerAxis,
        /// Whether the odd or the even ones are shifted.
        stagger_index: StaggerIndex,
        /// The length of the two axis-aligned sides, in pixels.
        side_length: f32,
    },
}

/// Converts between cell coordinates and a map's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    orientation: Orientation,
    cell_size: Vec2,
    /// The top left of the bounding box of cell (0, 0), before any stagger.
    origin: Vec2,
    /// The steps to the next column and to the next row.
    axes: Mat2,
}

impl Grid {
    /// Tiled puts an isometric map's left corner at x = 0, so the origin depends on the number of `rows`.
    pub(crate) fn new(orientation: Orientation, cell_size: Vec2, rows: i32) -> Self {
        let (half, mut origin) = (cell_size / 2.0, Vec2::ZERO);
        let staggered = |axis: StaggerAxis, side: f32| {
            let pitch = ((cell_size - side) / 2.0).trunc() + side;
            let (x, y) = match axis {
                StaggerAxis::X => (pitch.x, cell_size.y),
                StaggerAxis::Y => (cell_size.x, pitch.y),
            };
            Mat2::from_diagonal(vec2(x, y))
        };
        let axes = match orientation {
            Orientation::Orthogonal => Mat2::from_diagonal(cell_size),
            Orientation::Oblique { skew } => {
                origin.x = skew.x;
                Mat2::from_cols(cell_size.with_y(skew.y), cell_size.with_x(skew.x))
            }
            Orientation::Isometric => {
                origin.x = (rows as f32 * half.x).floor() - half.x.floor();
                Mat2::from_cols(half, half.with_x(-half.x))
            }
            Orientation::Staggered { stagger_axis, .. } => staggered(stagger_axis, 0.0),
            Orientation::Hexagonal { stagger_axis, side_length, .. } => {
                staggered(stagger_axis, side_length)
            }
        };
        Self { orientation, cell_size, origin, axes }
    }

    pub(crate) fn moved(self, by: Vec2) -> Self {
        Self { origin: self.origin + by, ..self }
    }

    /// How the cells are laid out.
    pub fn orientation(&self) -> Orientation {
        self.orientation
    }

    /// The size of one cell's bounding box, in pixels.
    pub fn cell_size(&self) -> Vec2 {
        self.cell_size
    }

    pub(crate) fn origin(&self) -> Vec2 {
        self.origin
    }

    pub(crate) fn axes(&self) -> Mat2 {
        self.axes
    }

    #[inline]
    fn stagger(&self) -> Option<(StaggerAxis, StaggerIndex)> {
        match self.orientation {
            Orientation::Staggered { stagger_axis, stagger_index }
            | Orientation::Hexagonal { stagger_axis, stagger_index, .. } => {
                Some((stagger_axis, stagger_index))
            }
            _ => None,
        }
    }

    /// The top left of a cell's bounding box, in pixels. For an oblique cell, it is the top left of the unskewed
    /// rectangle that shares the cell's bottom left corner.
    #[inline]
    pub fn cell_corner(&self, cell: IVec2) -> Vec2 {
        if self.orientation == Orientation::Isometric {
            // Cells of an odd size stay on whole pixels, as in Tiled's exports.
            return (self.axes * cell.as_vec2()).ceil() + self.origin;
        }
        let is_shifted = |line: i32, index| (line & 1 == 1) == (index == StaggerIndex::Odd);
        let shift = match self.stagger() {
            Some((StaggerAxis::X, index)) if is_shifted(cell.x, index) => {
                self.cell_size.with_x(0.0) / 2.0
            }
            Some((StaggerAxis::Y, index)) if is_shifted(cell.y, index) => {
                self.cell_size.with_y(0.0) / 2.0
            }
            _ => Vec2::ZERO,
        };
        self.axes * cell.as_vec2() + shift + self.origin
    }

    /// The centre of a cell, in pixels.
    pub fn cell_center(&self, cell: IVec2) -> Vec2 {
        let lean = match self.orientation {
            Orientation::Oblique { skew } => vec2(-skew.x, skew.y),
            _ => Vec2::ZERO,
        };
        self.cell_corner(cell) + (self.cell_size + lean) / 2.0
    }

    /// Converts a point to cell coordinates, ignoring any stagger. It uses `f64`, so that a point on an edge stays on
    /// it.
    fn to_cells(self, point: Vec2) -> IVec2 {
        let (axes, point) = (self.axes.as_dmat2(), point.as_dvec2() - self.origin.as_dvec2());
        let cells = cna_llgl::glam::dvec2(point.perp_dot(axes.y_axis), axes.x_axis.perp_dot(point));
        let limit = IVec2::splat(2 * MAX_CELL);
        let cells = (cells / axes.determinant()).floor();
        if cells.is_nan() { -limit } else { cells.as_ivec2().clamp(-limit, limit) }
    }

    /// The cell that contains a point, given in pixels. The cell may be outside the map.
    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        let Some((axis, _)) = self.stagger() else {
            let start = match self.orientation {
                Orientation::Isometric => self.cell_size.x / 2.0,
                Orientation::Oblique { skew } => -skew.x,
                _ => 0.0,
            };
            return self.to_cells(point - vec2(start, 0.0));
        };
        let along_x = |vector: Vec2| if axis == StaggerAxis::X { vector } else { vector.yx() };
        let half = along_x(self.cell_size) / 2.0;
        let tip = 2.0 * half.x - along_x(self.axes * Vec2::ONE).x;
        // The factor by which the cell would have to grow to contain the point.
        let distance = |cell: IVec2| {
            let away = along_x(point - self.cell_center(cell)).abs() / half;
            away.y.max(away.x + away.y * tip / half.x)
        };
        let near = self.to_cells(point);
        let cells = [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)].map(|back| near - back);
        cells.into_iter().min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(near)
    }

    /// The first and last cell of a block that includes every cell whose top left is inside an area.
    pub(crate) fn cells_within(&self, [min, max]: [Vec2; 2]) -> [IVec2; 2] {
        let cells = [min, min.with_x(max.x), min.with_y(max.y), max].map(|at| self.to_cells(at));
        let first = cells.into_iter().fold(IVec2::MAX, IVec2::min);
        let last = cells.into_iter().fold(IVec2::MIN, IVec2::max);
        match self.orientation {
            // A cell whose corner is on the area's top or left edge covers nothing of the view.
            Orientation::Orthogonal => [first + 1, last],
            _ => [first, last + 1],
        }
    }

    /// The top left and bottom right of the bounding box of a block of cells.
    pub(crate) fn bounds_of(&self, [first, last]: [IVec2; 2]) -> [Vec2; 2] {
        let nothing = [Vec2::INFINITY, Vec2::NEG_INFINITY];
        if let Orientation::Oblique { skew } = self.orientation {
            let ends = [first, first.with_x(last.x + 1), first.with_y(last.y + 1), last + 1];
            let corners = ends.into_iter().map(|cell| self.cell_corner(cell) - skew.with_y(0.0));
            return corners.fold(nothing, |[min, max], at| [min.min(at), max.max(at)]);
        }
        let steps = [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)];
        let ends = [first, first.with_x(last.x), first.with_y(last.y), last];
        // A corner's neighbours may be staggered further out.
        let cells = ends.into_iter().flat_map(|end| steps.map(|step| [end - step, end + step]));
        let corners = cells.flatten().map(|cell| self.cell_corner(cell.max(first).min(last)));
        corners.fold(nothing, |[min, max], at| [min.min(at), max.max(at + self.cell_size)])
    }
}
