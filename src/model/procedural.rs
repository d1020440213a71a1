//! Procedural primitives. Each is centred on the origin, and has normals, tangents and one UV set.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::primitive::PrimitiveData;
use crate::error::{Result, ensure};
use crate::graphics::PrimitiveType;

const MAX_SEGMENTS: u32 = 1024;

impl PrimitiveData {
    /// A box centred on the origin, with the whole texture on each face.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless each side is above 0 and finite.
    pub fn cuboid(size: Vec3) -> Result<Self> {
        check_sizes("side", &size.to_array())?;
        let mut shape = Self::blank();
        let walls =
            [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X].map(|normal| (normal, Vec3::NEG_Y));
        for (normal, down) in
            walls.into_iter().chain([(Vec3::Y, Vec3::Z), (Vec3::NEG_Y, Vec3::NEG_Z)])
        {
            let right = normal.cross(down);
            shape.add_grid([1, 1], |uv| {
                let position = normal / 2.0 + right * (uv.x - 0.5) + down * (uv.y - 0.5);
                (position * size, normal, right, uv)
            });
        }
        Ok(shape)
    }

    /// A rectangle in the XZ plane, centred on the origin and facing +Y. The top of the texture is towards −Z.
    ///
    /// # Errors
    ///
    /// As for [`cuboid`](Self::cuboid).
    pub fn plane(size: Vec2) -> Result<Self> {
        check_sizes("side", &size.to_array())?;
        let mut shape = Self::blank();
        shape.add_grid([1, 1], |uv| {
            let Vec2 { x, y: z } = (uv - 0.5) * size;
            (vec3(x, 0.0, z), Vec3::Y, Vec3::X, uv)
        });
        Ok(shape)
    }

    /// A UV sphere centred on the origin, with its poles on Y, `segments` slices, and half as many stacks. The UVs
    /// are equirectangular, with the middle of the texture facing +Z.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless the radius is above 0 and
    ///   finite.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) unless there are 3 to 1,024 segments.
    pub fn sphere(radius: f32, segments: u32) -> Result<Self> {
        check_sizes("radius", &[radius])?;
        check_segments(segments)?;
        let mut shape = Self::blank();
        shape.add_grid([segments, segments.div_ceil(2)], |uv| {
            // Taken from the nearer pole, so that each pole is exactly one point.
            let across = (uv.y.min(1.0 - uv.y) * PI).sin();
            let normal = outward(uv.x) * across + Vec3::Y * (uv.y * PI).cos();
            (normal * radius, normal, Vec3::Y.cross(outward(uv.x)), uv)
        });
        Ok(shape)
    }

    /// A capped cylinder along Y, centred on the origin, with `segments` slices. The texture wraps around the side,
    /// and each cap shows the circle inscribed in it.
    ///
    /// # Errors
    ///
    /// As for [`sphere`](Self::sphere), and for the height as for the radius.
    pub fn cylinder(radius: f32, height: f32, segments: u32) -> Result<Self> {
        check_sizes("radius", &[radius])?;
        check_sizes("height", &[height])?;
        check_segments(segments)?;
        let mut shape = Self::blank();
        shape.add_grid([segments, 1], |uv| {
            let normal = outward(uv.x);
            (normal * radius + Vec3::Y * (0.5 - uv.y) * height, normal, Vec3::Y.cross(normal), uv)
        });
        for up in [1.0, -1.0] {
            shape.add_grid([segments, 1], |at| {
                let spoke = outward(at.x) * if up > 0.0 { at.y } else { 1.0 - at.y };
                let uv = vec2(spoke.x, spoke.z * up) / 2.0 + 0.5;
                (spoke * radius + Vec3::Y * (up * height / 2.0), Vec3::Y * up, Vec3::X, uv)
            });
        }
        Ok(shape)
    }

    fn blank() -> Self {
        let empty = Self::new(PrimitiveType::TriangleList, Vec::new(), Vec::new());
        Self { uvs: vec![Vec::new()], ..empty }
    }

    /// Adds a grid of quads. `vertex` receives grid coordinates from 0 at the top left to 1, as seen from the
    /// front, and returns the position, normal, tangent and UV.
    fn add_grid(&mut self, cells: [u32; 2], vertex: impl Fn(Vec2) -> (Vec3, Vec3, Vec3, Vec2)) {
        let (first, [columns, rows]) = (self.positions.len() as u32, cells);
        for (row, column) in
            (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column)))
        {
            let (position, normal, tangent, uv) =
                vertex(vec2(column as f32 / columns as f32, row as f32 / rows as f32));
            self.positions.push(position);
            self.normals.push(normal);
            self.tangents.push(tangent.extend(1.0));
            self.uvs[0].push(uv);
            if row == 0 || column == 0 {
                continue;
            }
            let last = first + row * (columns + 1) + column;
            let above = last - columns - 1;
            for triangle in [[above - 1, above, last], [above - 1, last, last - 1]] {
                let [a, b, c] = triangle.map(|index| self.positions[index as usize]);
                if a != b && b != c && c != a {
                    self.indices.extend(triangle);
                }
            }
        }
    }
}

/// The horizontal direction at a fraction of a full turn. It is exactly −Z at both 0 and 1.
fn outward(turn: f32) -> Vec3 {
    let (sin, cos) = (turn.fract() * TAU).sin_cos();
    vec3(-sin, 0.0, -cos)
}

fn check_sizes(what: &str, sizes: &[f32]) -> Result<()> {
    for &size in sizes {
        let fits = size > 0.0 && size.is_finite();
        ensure!(fits, InvalidArgument, "a {what} of {size} must be finite and above 0");
    }
    Ok(())
}

fn check_segments(segments: u32) -> Result<()> {
    ensure!(
        (3..=MAX_SEGMENTS).contains(&segments),
        OutOfRange,
        "{segments} segments are outside the range of 3 to {MAX_SEGMENTS}"
    );
    Ok(())
}
