//! `Camera2D`, and `Viewport`'s projection, checked against what is drawn.

use std::f32::consts::FRAC_PI_2;

use cna_llgl::glam::camera::rh;
use cna_llgl::glam::{Mat4, Vec3, vec2, vec3};
use cna_llgl::*;

use crate::common::*;
use crate::*;

#[test]
fn a_camera_draws_a_point_where_it_says() -> Result<()> {
    let mut device = device(6, 5);
    let viewport = Viewport::new(2, 1, 4, 4);
    device.set_viewport(viewport)?;
    let mut camera = Camera2D::at(vec2(100.0, 50.0));
    (camera.zoom, camera.rotation) = (2.0, FRAC_PI_2);
    let mut batch =
        SpriteBatch::begin(&mut device, sharp().with_transform(camera.matrix(viewport)))?;
    batch.fill_rectangle(Rectangle::new(100, 50, 1, 1), RED)?;
    batch.end()?;
    // Rotating the camera clockwise takes what was right of and below it to above and right of it.
    assert_eq!(letters(&mut device), "...... ....RR ....RR ...... ......");
    assert!(camera.world_to_screen(vec2(100.5, 50.5), viewport).abs_diff_eq(vec2(5.0, 2.0), 1e-4));
    assert!(camera.screen_to_world(vec2(5.0, 2.0), viewport).abs_diff_eq(vec2(100.5, 50.5), 1e-4));
    Ok(())
}

#[test]
fn project_and_unproject_follow_the_viewport() {
    let viewport = Viewport::new(10, 20, 200, 100).with_min_depth(0.5);
    let matrix = rh::proj::directx::perspective(FRAC_PI_2, viewport.aspect_ratio(), 1.0, 3.0);
    // At a distance of 2 the view is 8 by 4, and depth is 3 × (2 − 1) / (2 × (3 − 1)).
    let (point, pixel) = (vec3(2.0, 1.0, -2.0), vec3(160.0, 45.0, 0.5 + 0.75 * 0.5));
    assert!(viewport.project(point, matrix).unwrap().abs_diff_eq(pixel, 1e-4));
    assert!(viewport.unproject(pixel, matrix).unwrap().abs_diff_eq(point, 1e-4));
    assert_eq!(viewport.project(Vec3::Z, matrix), None);
    assert_eq!(viewport.unproject(pixel, Mat4::ZERO), None);
}
