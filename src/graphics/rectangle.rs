//! Integer rectangles.

use glam::{IVec2, UVec2};

/// An axis-aligned rectangle in integer pixels or texels, with y pointing down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rectangle {
    /// The left edge.
    pub x: i32,
    /// The top edge.
    pub y: i32,
    /// The width.
    pub width: i32,
    /// The height.
    pub height: i32,
}

impl Rectangle {
    /// Creates a rectangle from its top left corner and its size.
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    /// A rectangle of this size at the origin. Sides are clamped to `i32::MAX`.
    pub fn from_size(size: UVec2) -> Self {
        let size = size.min(UVec2::splat(i32::MAX as u32)).as_ivec2();
        Self::new(0, 0, size.x, size.y)
    }

    /// The top left corner.
    pub const fn position(&self) -> IVec2 {
        IVec2::new(self.x, self.y)
    }

    /// The width and the height.
    pub const fn size(&self) -> IVec2 {
        IVec2::new(self.width, self.height)
    }

    /// The exclusive right edge: `x + width`, saturating.
    pub const fn right(&self) -> i32 {
        self.x.saturating_add(self.width)
    }

    /// The exclusive bottom edge: `y + height`, saturating.
    pub const fn bottom(&self) -> i32 {
        self.y.saturating_add(self.height)
    }

    /// Whether the rectangle contains `point`. The right and bottom edges are exclusive.
    pub fn contains(&self, point: IVec2) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    /// The centre, rounded towards the top left.
    pub const fn center(&self) -> IVec2 {
        IVec2::new(self.x.saturating_add(self.width / 2), self.y.saturating_add(self.height / 2))
    }

    /// Whether the width or height is 0 or less. XNA's `IsEmpty` differs: it is true only of
    /// `Rectangle::default()`.
    pub const fn is_empty(&self) -> bool {
        self.width <= 0 || self.height <= 0
    }

    /// Whether it is non-empty and inside an image of this size.
    #[inline(always)]
    pub(crate) fn is_region_of(self, size: IVec2) -> bool {
        let Self { x, y, width, height } = self;
        (x | y) >= 0 && width.min(height) > 0 && width <= size.x - x && height <= size.y - y
    }

    /// Returns the rectangle translated by `by`.
    #[must_use]
    pub const fn offset(&self, by: IVec2) -> Self {
        Self::new(self.x.saturating_add(by.x), self.y.saturating_add(by.y), self.width, self.height)
    }

    /// Returns the rectangle with each edge moved outwards by `by`, or inwards if that is negative.
    #[must_use]
    pub const fn inflated(&self, by: IVec2) -> Self {
        let corner = self.position().saturating_sub(by);
        let size = self.size().saturating_add(by).saturating_add(by);
        Self::new(corner.x, corner.y, size.x, size.y)
    }

    /// The smallest rectangle that contains both. As in XNA, an empty rectangle is included too.
    #[must_use]
    pub fn union(&self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::new(x, y, right.saturating_sub(x), bottom.saturating_sub(y))
    }

    /// Whether `other` lies entirely inside this rectangle.
    pub fn contains_rectangle(&self, other: Self) -> bool {
        self.position().cmple(other.position()).all()
            && other.right() <= self.right()
            && other.bottom() <= self.bottom()
    }

    /// Whether the two rectangles overlap. Rectangles that only touch do not.
    pub fn intersects(&self, other: Self) -> bool {
        self.intersection(other).is_some()
    }

    /// The overlap of the two rectangles, or `None` if there is none.
    pub fn intersection(&self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        (x < right && y < bottom).then(|| Self::new(x, y, right - x, bottom - y))
    }
}
