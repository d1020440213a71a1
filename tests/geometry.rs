//! Rays, planes, volumes, rectangles and named colours.

use cna_llgl::glam::camera::rh::{proj::directx, view};
use cna_llgl::glam::{IVec2, Mat4, Quat, Vec3, Vec4, vec3};
use cna_llgl::math::ContainmentType::{Contains, Disjoint, Intersects};
use cna_llgl::math::PlaneIntersectionType::{Back, Front, Intersecting};
use cna_llgl::math::*;
use cna_llgl::{BoundingBox, Color, ErrorKind, Rectangle};

const CUBE: BoundingBox = BoundingBox::new(Vec3::ZERO, Vec3::splat(2.0));

fn ball(x: f32, y: f32, z: f32, radius: f32) -> BoundingSphere {
    BoundingSphere::new(vec3(x, y, z), radius)
}

fn pyramid() -> BoundingFrustum {
    BoundingFrustum::new(directx::perspective(90f32.to_radians(), 1.0, 2.0, 10.0)).unwrap()
}

#[track_caller]
fn assert_about(found: Option<f32>, expected: f32) {
    assert!(found.is_some_and(|found| (found - expected).abs() < 1e-4), "{found:?}");
}

#[test]
fn a_ray_along_an_axis_meets_what_it_touches() {
    let starts = [
        vec3(5.0, 1.0, -3.0),
        vec3(0.0, 1.0, -3.0),
        vec3(2.0, 1.0, -3.0),
        Vec3::ONE,
        vec3(1.0, 1.0, 5.0),
    ];
    let hits = starts.map(|start| Ray::new(start, Vec3::Z).intersect_box(CUBE));
    assert_eq!(hits, [None, Some(3.0), Some(3.0), Some(0.0), None]);
    let down = Ray::new(vec3(1.0, 4.0, 1.0), Vec3::NEG_Y);
    assert_eq!(down.intersect_box(BoundingBox::new(Vec3::ZERO, vec3(2.0, 0.0, 2.0))), Some(4.0));

    let spheres = [
        ball(4.0, -3.0, 1.0, 5.0),
        ball(2.0, 0.0, 1.0, 1.0),
        ball(1.0, 4.5, 1.0, 1.0),
        ball(1.0, 9.0, 1.0, 1.0),
        ball(3.0, 0.0, 1.0, 1.0),
    ];
    assert_eq!(
        spheres.map(|sphere| down.intersect_sphere(sphere)),
        [Some(3.0), Some(4.0), Some(0.0), None, None]
    );
    assert_eq!(
        Ray::new(Vec3::ZERO, Vec3::X * 2.0).intersect_sphere(ball(5.0, 0.0, 0.0, 1.0)),
        Some(2.0)
    );
    assert_eq!(Ray::new(Vec3::ZERO, Vec3::ZERO).intersect_sphere(ball(5.0, 0.0, 0.0, 1.0)), None);

    let planes =
        [(Vec3::Y, 1.0), (Vec3::NEG_Y, 1.0), (Vec3::Y, -6.0), (Vec3::X, 0.0), (Vec3::X, -1.0)];
    let hits = planes.map(|(normal, d)| down.intersect_plane(Plane::new(normal, d)));
    assert_eq!(hits, [Some(5.0), Some(3.0), None, None, Some(0.0)]);

    let through =
        |start: Vec3, direction: Vec3| Ray::new(start, direction).intersect_frustum(&pyramid());
    assert_about(through(Vec3::ZERO, Vec3::NEG_Z), 2.0);
    assert_about(through(vec3(-9.0, 0.0, -4.0), Vec3::X), 5.0);
    assert_about(through(vec3(0.0, 0.0, -4.0), Vec3::X), 0.0);
    assert_eq!(
        [through(Vec3::ZERO, Vec3::Z), through(Vec3::ZERO, Vec3::X), through(Vec3::NAN, Vec3::X)],
        [None; 3]
    );
}

#[test]
fn a_sphere_holds_what_it_was_made_from() {
    let points = [vec3(-4.0, 0.0, 0.0), vec3(4.0, 0.0, 0.0), vec3(0.0, 3.0, 4.0)];
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let sphere = BoundingSphere::from_points(&order.map(|index| points[index])).unwrap();
        assert!((4.0999..=4.5001).contains(&sphere.radius), "{sphere:?}");
        assert!(points.iter().all(|&point| sphere.contains_point(point)));
    }
    assert_eq!(BoundingSphere::from_points(&[Vec3::X]), Some(ball(1.0, 0.0, 0.0, 0.0)));
    assert_eq!(BoundingSphere::from_points(&[]), None);
    assert_eq!(BoundingSphere::from_frustum(&pyramid()).contains_frustum(&pyramid()), Contains);
    assert_eq!(BoundingSphere::from_box(CUBE), ball(1.0, 1.0, 1.0, 3f32.sqrt()));
    assert_eq!(ball(0.0, 0.0, 0.0, 1.0).union(ball(6.0, 0.0, 0.0, 3.0)), ball(4.0, 0.0, 0.0, 5.0));
    assert_eq!(ball(0.0, 0.0, 0.0, 1.0).union(ball(1.0, 0.0, 0.0, 3.0)), ball(1.0, 0.0, 0.0, 3.0));

    let matrix = Mat4::from_scale_rotation_translation(
        vec3(1.0, 3.0, 2.0),
        Quat::from_rotation_z(1.0),
        Vec3::X,
    );
    assert_about(Some(ball(0.0, 0.0, 0.0, 2.0).transformed(matrix).radius), 6.0);
    // This shear stretches a diagonal by more than it does any axis.
    let shear = Mat4::from_cols(Vec4::X, Vec4::X + Vec4::Y, Vec4::Z, Vec4::W);
    assert!(ball(0.0, 0.0, 0.0, 1.0).transformed(shear).radius >= 1.618);
}

#[test]
fn boxes_and_spheres_contain_and_meet_each_other() {
    let spheres = [ball(1.0, 1.0, 1.0, 1.0), ball(3.0, 1.0, 1.0, 1.0), ball(2.8, 2.8, 1.0, 1.0)];
    assert_eq!(
        spheres.map(|sphere| CUBE.contains_sphere(sphere)),
        [Contains, Intersects, Disjoint]
    );
    assert_eq!(spheres.map(|sphere| sphere.contains_box(CUBE)), [Intersects, Intersects, Disjoint]);
    assert_eq!(ball(1.0, 1.0, 1.0, 1.8).contains_box(CUBE), Contains);
    let others = [1.0, 3.0, 3.1].map(|x| ball(x, 0.0, 0.0, 1.0));
    assert_eq!(
        others.map(|other| ball(0.0, 0.0, 0.0, 2.0).contains_sphere(other)),
        [Contains, Intersects, Disjoint]
    );
    let moved = [0.0, 2.0, 2.1].map(|x| CUBE.transformed(Mat4::from_translation(Vec3::X * x)));
    assert_eq!(moved.map(|other| CUBE.contains_box(other)), [Contains, Intersects, Disjoint]);
    assert_eq!(
        [0, 2, 7].map(|i| CUBE.corners()[i]),
        [vec3(0.0, 2.0, 2.0), vec3(2.0, 0.0, 2.0), Vec3::ZERO]
    );
}

#[test]
fn a_plane_has_two_sides_and_mirrors_and_flattens() {
    let floor =
        Plane::from_points(vec3(0.0, 2.0, 0.0), vec3(0.0, 2.0, 3.0), vec3(3.0, 2.0, 0.0)).unwrap();
    assert_eq!(floor, Plane::new(Vec3::Y, -2.0));
    assert_eq!(Plane::from_points(Vec3::ZERO, Vec3::X, Vec3::X * 2.0), None);
    assert_eq!(
        [0.5, -2.0, -2.5].map(|d| Plane::new(Vec3::Y, d).side_of_box(CUBE)),
        [Front, Intersecting, Back]
    );
    let long = Plane::new(Vec3::Y * 4.0, -8.0);
    assert_eq!(
        [3.5, 2.9, 0.5].map(|y| long.side_of_sphere(ball(0.0, y, 0.0, 1.0))),
        [Front, Intersecting, Back]
    );
    assert_eq!(
        [11.0, 5.0, 1.0].map(|d| Plane::new(Vec3::Z, d).side_of_frustum(&pyramid())),
        [Front, Intersecting, Back]
    );
    assert_eq!(
        long.transformed(Mat4::from_translation(Vec3::Y) * Mat4::from_scale(Vec3::splat(2.0))),
        Some(Plane::new(Vec3::Y, -5.0))
    );
    assert_eq!(floor.reflection() * Vec4::new(1.0, 5.0, 0.0, 1.0), Vec4::new(1.0, -1.0, 0.0, 1.0));
    let shadow = floor.shadow(vec3(2.0, 2.0, 0.0)) * Vec4::new(1.0, 5.0, 0.0, 1.0);
    assert_eq!(shadow / shadow.w, Vec4::new(-2.0, 2.0, 0.0, 1.0));
}

#[test]
fn a_frustums_near_plane_is_at_depth_zero() {
    let slab =
        BoundingFrustum::new(directx::orthographic(-2.0, 2.0, -2.0, 2.0, 2.0, 10.0)).unwrap();
    for frustum in [slab, pyramid()] {
        for (corner, [x, y]) in
            frustum.corners().into_iter().zip([[-2.0, 2.0], [2.0, 2.0], [2.0, -2.0], [-2.0, -2.0]])
        {
            assert!(corner.abs_diff_eq(vec3(x, y, -2.0), 1e-5), "{corner}");
        }
        assert!(
            frustum.planes()[0].normal.abs_diff_eq(Vec3::Z, 1e-6)
                && frustum.planes()[2].normal.x < 0.0
        );
        assert_eq!([-1.5, -3.0].map(|z| frustum.contains_point(Vec3::Z * z)), [false, true]);
        assert_eq!(
            [0.25, 1.0].map(|radius| frustum.contains_sphere(ball(0.0, 0.0, -1.5, radius))),
            [Disjoint, Intersects]
        );
        assert_eq!(frustum.contains_sphere(ball(0.0, 0.0, -5.0, 1.0)), Contains);
        assert_eq!(frustum.contains_frustum(&frustum), Contains);
    }
    for matrix in [Mat4::ZERO, Mat4::NAN, directx::perspective_infinite(1.0, 1.0, 0.1)] {
        assert_eq!(BoundingFrustum::new(matrix).unwrap_err().kind(), ErrorKind::InvalidArgument);
    }
}

/// Two convex shapes intersect if and only if an edge of one intersects the other, so ray tests are the oracle.
#[test]
fn a_frustums_tests_are_exact_beside_its_corners() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut point = || Vec3::from([(); 3].map(|()| random.f32() * 30.0 - 15.0));
    let an_edge_meets = |corners: [Vec3; 8], meets: &dyn Fn(Ray) -> Option<f32>| {
        let edges = (0..4).flat_map(|i| [[i, (i + 1) % 4], [i + 4, (i + 1) % 4 + 4], [i, i + 4]]);
        edges
            .map(|[a, b]| Ray::new(corners[a], corners[b] - corners[a]))
            .any(|ray| meets(ray).is_some_and(|at| at <= 1.0))
    };
    let (own, mut near_misses) = (pyramid(), 0);
    for _ in 0..3000 {
        let bounds = BoundingBox::from_points([point(), point()]).unwrap();
        let expected = an_edge_meets(bounds.corners(), &|ray| ray.intersect_frustum(&own))
            || an_edge_meets(own.corners(), &|ray| ray.intersect_box(bounds));
        assert_eq!(
            [own.intersects_box(bounds), bounds.contains_frustum(&own) != Disjoint],
            [expected; 2],
            "{bounds:?}"
        );
        near_misses += usize::from(
            !expected && own.planes().iter().all(|plane| plane.side_of_box(bounds) != Front),
        );

        let other =
            BoundingFrustum::new(own.matrix() * view::look_at_mat4(point(), point(), Vec3::Y))
                .unwrap();
        let expected = an_edge_meets(other.corners(), &|ray| ray.intersect_frustum(&own))
            || an_edge_meets(own.corners(), &|ray| ray.intersect_frustum(&other));
        assert_eq!(own.intersects_frustum(&other), expected);
    }
    assert!(near_misses > 10, "{near_misses}");
    // The far corner is 3 away from this centre, and no plane is over 2.
    assert_eq!(
        [2.9, 3.1].map(|radius| own.intersects_sphere(ball(12.0, 12.0, -11.0, radius))),
        [false, true]
    );
    assert_eq!(
        [1.3, 1.5].map(|radius| own.intersects_sphere(ball(7.0, 0.0, -5.0, radius))),
        [false, true]
    );
}

#[test]
fn rectangles_do_what_xnas_do() {
    let own = Rectangle::new(10, 20, 5, 4);
    assert_eq!(
        (own.center(), own.offset(IVec2::new(1, -1))),
        (IVec2::new(12, 22), Rectangle::new(11, 19, 5, 4))
    );
    assert_eq!(own.inflated(IVec2::new(2, -1)), Rectangle::new(8, 21, 9, 2));
    assert_eq!(own.union(Rectangle::new(0, 30, 1, 1)), Rectangle::new(0, 20, 15, 11));
    let moved = [0, 4, 5].map(|x| own.offset(IVec2::X * x));
    assert_eq!(
        moved.map(|other| (own.contains_rectangle(other), own.intersects(other))),
        [(true, true), (false, true), (false, false)]
    );
    assert!(own.inflated(IVec2::new(0, -2)).is_empty() && !own.is_empty());
    assert_eq!(own.inflated(IVec2::MAX).width, i32::MAX);
}

/// The values are XNA's `PackedValue`s.
#[test]
fn named_colours_are_xnas() {
    let named = [Color::SANDY_BROWN, Color::DARK_SEA_GREEN, Color::GREEN_YELLOW, Color::MAROON];
    assert_eq!(
        named.map(cna_llgl::bytemuck::cast::<Color, u32>),
        [0xFF60_A4F4, 0xFF8B_BC8F, 0xFF2F_FFAD, 0xFF00_0080]
    );
}

#[test]
fn reversed_depth_gives_the_same_picking_ray_and_frustum() {
    let view = view::look_at_mat4(vec3(3.0, 2.0, 5.0), Vec3::ZERO, Vec3::Y);
    let reverse = Mat4::from_translation(Vec3::Z) * Mat4::from_scale(vec3(1.0, 1.0, -1.0));
    let plain = directx::perspective(1.0, 2.0, 0.5, 20.0) * view;
    let infinite = directx::perspective_infinite_reverse(1.0, 2.0, 0.5) * view;
    let viewport = cna_llgl::Viewport::new(0, 0, 200, 100);
    let forward = -vec3(3.0, 2.0, 5.0).normalize();
    for matrix in [plain, reverse * plain, infinite] {
        let ray = viewport.ray([100.0, 50.0].into(), matrix).unwrap();
        assert!(ray.direction.abs_diff_eq(forward, 1e-4), "{ray:?}");
        assert!(ray.position.abs_diff_eq(vec3(3.0, 2.0, 5.0) + forward * 0.5, 1e-4), "{ray:?}");
    }
    let [want, got] = [plain, reverse * plain].map(|matrix| BoundingFrustum::new(matrix).unwrap());
    assert!(got.corners().iter().zip(want.corners()).all(|(a, b)| a.abs_diff_eq(b, 1e-2)));
    assert!(got.planes()[0].normal.abs_diff_eq(-forward, 1e-4));
}
