//! What the contenders that call OpenGL themselves share: a window, the pictures' ingredients,
//! and the loop. The context is current from [`open`] until the process ends.

mod ring;
#[path = "../../frames/scene.rs"]
pub mod scene;
#[path = "../../frames/timing.rs"]
pub mod timing;

use std::ptr::{null, null_mut};

use anyhow::{Context as _, Result, ensure};
use glam::{Mat4, Vec3, vec2, vec3};
use glow::{Context, HasContext};
use x11_dl::{glx, xlib};

pub use ring::{PARTS, Ring};
use scene::{HEIGHT, WIDTH};

pub const ONE_TEXTURE: &str = "
    layout(binding = 0) uniform sampler2D image;
    in vec2 uv; in vec4 tint; out vec4 color;
    void main() { color = texture(image, uv) * tint; }";
const CUBE_FRAGMENT: &str = "
    uniform vec3 eye, ambient, toLight[3], diffuse[3], specular[3];
    uniform float power;
    in vec3 point; in vec3 facing; out vec4 color;
    void main() {
        vec3 n = normalize(facing), e = normalize(eye - point), sum = ambient;
        for (int i = 0; i < 3; i++) {
            float lit = dot(n, toLight[i]);
            float gloss = pow(max(dot(n, normalize(e + toLight[i])), 0.0), power);
            sum += diffuse[i] * max(lit, 0.0) + specular[i] * step(0.0, lit) * gloss;
        }
        color = vec4(sum, 1);
    }";

/// Shows a window with a current context, and returns the function that presents it.
pub fn open() -> Result<(Context, impl Fn())> {
    let (x, glx) = (xlib::Xlib::open()?, glx::Glx::open()?);
    let sizes = [glx::GLX_ALPHA_SIZE, 8, glx::GLX_DEPTH_SIZE, 24, glx::GLX_STENCIL_SIZE, 8];
    let mut wanted = [&[glx::GLX_RGBA, glx::GLX_DOUBLEBUFFER], &sizes[..], &[0]].concat();
    // SAFETY: each pointer is checked before use, and nothing is closed before the process ends.
    unsafe {
        let display = (x.XOpenDisplay)(null());
        ensure!(!display.is_null(), "cannot open the X display");
        let visual =
            (glx.glXChooseVisual)(display, (x.XDefaultScreen)(display), wanted.as_mut_ptr());
        ensure!(!visual.is_null(), "no GLX visual fits");
        let (root, xlib::XVisualInfo { depth, visual: kind, .. }) =
            ((x.XDefaultRootWindow)(display), *visual);
        let mut settings: xlib::XSetWindowAttributes = std::mem::zeroed();
        settings.colormap = (x.XCreateColormap)(display, root, kind, xlib::AllocNone);
        let (class, mask) = (xlib::InputOutput as u32, xlib::CWColormap | xlib::CWBorderPixel);
        let window = (x.XCreateWindow)(
            display,
            root,
            0,
            0,
            WIDTH,
            HEIGHT,
            0,
            depth,
            class,
            kind,
            mask,
            &mut settings,
        );
        (x.XMapWindow)(display, window);
        let context = (glx.glXCreateContext)(display, visual, null_mut(), 1);
        ensure!((glx.glXMakeCurrent)(display, window, context) != 0, "no OpenGL context");
        let address = |name: &std::ffi::CStr| {
            (glx.glXGetProcAddress)(name.as_ptr().cast()).map_or(null(), |f| f as _)
        };
        let gl = Context::from_loader_function_cstr(address);
        let swap = glx.glXSwapBuffers;
        Ok((gl, move || swap(display, window)))
    }
}

type MultiDraw = unsafe extern "C" fn(u32, u32, usize, i32, i32);

/// glow lacks it.
pub fn multi_draw_elements_indirect() -> Result<MultiDraw> {
    let glx = std::mem::ManuallyDrop::new(glx::Glx::open()?);
    // SAFETY: the name ends in a NUL, the type is the specification's, and the library stays open.
    unsafe {
        let address = (glx.glXGetProcAddress)(c"glMultiDrawElementsIndirect".as_ptr().cast());
        Ok(std::mem::transmute::<unsafe extern "C" fn(), MultiDraw>(
            address.context("OpenGL has no multi-draw")?,
        ))
    }
}

/// Links a program and leaves it bound, with a vertex array and its `projection`.
pub fn use_program(gl: &Context, shaders: [&str; 2], projection: Mat4) -> glow::Program {
    // SAFETY: the context is current, and glow passes each slice's length.
    unsafe {
        let program = gl.create_program().unwrap();
        for (stage, source) in [glow::VERTEX_SHADER, glow::FRAGMENT_SHADER].into_iter().zip(shaders)
        {
            let shader = gl.create_shader(stage).unwrap();
            gl.shader_source(shader, &format!("#version 450\n{source}"));
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        assert!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
        gl.use_program(Some(program));
        gl.bind_vertex_array(gl.create_vertex_array().ok());
        let location = gl.get_uniform_location(program, "projection");
        gl.uniform_matrix_4_f32_slice(location.as_ref(), false, projection.as_ref());
        gl.enable(glow::CULL_FACE);
        gl.front_face(glow::CW);
        program
    }
}

/// Binds a new buffer that holds `data`.
pub fn upload(gl: &Context, target: u32, data: &[u8]) {
    // SAFETY: the context is current, and glow passes the slice's length.
    unsafe {
        gl.bind_buffer(target, gl.create_buffer().ok());
        gl.buffer_data_u8_slice(target, data, glow::STATIC_DRAW);
    }
}

/// Feeds locations from `first` on from the bound buffer. An attribute is its size, its type and
/// its offset.
pub fn feed(gl: &Context, first: u32, stride: i32, divisor: u32, attributes: &[(i32, u32, i32)]) {
    for (location, &(size, kind, offset)) in (first..).zip(attributes) {
        // SAFETY: the context is current, and a buffer is bound, so the offset is no pointer.
        unsafe {
            gl.vertex_attrib_pointer_f32(location, size, kind, kind != glow::FLOAT, stride, offset);
            gl.vertex_attrib_divisor(location, divisor);
            gl.enable_vertex_attrib_array(location);
        }
    }
}

/// Sets up all that sprites need but their vertices.
pub fn prepare_sprites(gl: &Context, shaders: [&str; 2], textures: usize) {
    let side = scene::SPRITE_SIDE as i32;
    let scale = vec2(2.0 / WIDTH as f32, -2.0 / HEIGHT as f32).extend(1.0);
    let projection = Mat4::from_translation(vec3(-1.0, 1.0, 0.0)) * Mat4::from_scale(scale);
    use_program(gl, shaders, projection);
    // SAFETY: the context is current, and the texels fill their texture.
    unsafe {
        for index in 0..textures {
            let (texels, flat) = (scene::sprite_texels(index, true), glow::TEXTURE_2D);
            gl.active_texture(glow::TEXTURE0 + index as u32);
            gl.bind_texture(flat, gl.create_texture().ok());
            let data = glow::PixelUnpackData::Slice(Some(&texels));
            gl.tex_image_2d(
                flat,
                0,
                glow::RGBA8 as i32,
                side,
                side,
                0,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                data,
            );
            gl.tex_parameter_i32(flat, glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
            gl.tex_parameter_i32(flat, glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE as i32);
            gl.tex_parameter_i32(flat, glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE as i32);
        }
        gl.enable(glow::BLEND);
        gl.blend_func(glow::ONE, glow::ONE_MINUS_SRC_ALPHA);
    }
}

/// Sets up all that cubes need but their matrices. The mesh feeds locations 0 and 1.
#[allow(clippy::excessive_precision, reason = "these are XNA's figures")]
pub fn prepare_cubes(gl: &Context, vertex_shader: &str) -> glow::Program {
    let ((vertices, indices), (view, projection)) = (scene::cube(), scene::camera());
    let program = use_program(gl, [vertex_shader, CUBE_FRAGMENT], projection * view);
    upload(gl, glow::ARRAY_BUFFER, bytemuck::cast_slice(&vertices));
    upload(gl, glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(&indices));
    feed(gl, 0, 24, 0, &[(3, glow::FLOAT, 0), (3, glow::FLOAT, 12)]);
    let (key, fill, back) = (
        vec3(1.0, 0.9607844, 0.8078432),
        vec3(0.9647059, 0.7607844, 0.4078432),
        vec3(0.3231373, 0.3607844, 0.3937255),
    );
    let to_lights = [
        vec3(0.5265408, 0.5735765, 0.6275069),
        -vec3(0.7198464, 0.3420201, 0.6040227),
        vec3(-0.4545195, 0.7660444, -0.4545195),
    ];
    let vectors: [(&str, &[Vec3]); 5] = [
        ("eye", &[scene::EYE]),
        ("ambient", &[vec3(0.05333332, 0.09882354, 0.1819608)]),
        ("toLight", &to_lights),
        ("diffuse", &[key, fill, back]),
        ("specular", &[key, Vec3::ZERO, back]),
    ];
    // SAFETY: the context is current, and glow passes each slice's length.
    unsafe {
        let at = |name: &str| gl.get_uniform_location(program, name);
        for (name, values) in vectors {
            gl.uniform_3_f32_slice(at(name).as_ref(), bytemuck::cast_slice(values));
        }
        gl.uniform_1_f32(at("power").as_ref(), 16.0);
        gl.enable(glow::DEPTH_TEST);
        gl.depth_func(glow::LEQUAL);
    }
    program
}

/// Clears, draws and presents frame after frame, and prints their time.
pub fn time_frames(
    gl: &Context,
    name: &str,
    timing::Arguments { frames, screenshot, .. }: timing::Arguments,
    mut draw: impl FnMut(),
    present: impl Fn(),
) -> Result<()> {
    let [r, g, b, a] = scene::BACKGROUND.map(|channel| f32::from(channel) / 255.0);
    let mut clock = timing::Clock::new(frames);
    while let Some(frame) = clock.tick() {
        // SAFETY: the context is current.
        unsafe {
            gl.clear_color(r, g, b, a);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT | glow::STENCIL_BUFFER_BIT);
        }
        draw();
        if let (0, Some(path)) = (frame, &screenshot) {
            let mut picture = image::RgbaImage::new(WIDTH, HEIGHT);
            let pixels = glow::PixelPackData::Slice(Some(&mut picture));
            // SAFETY: the context is current, and the picture has the size that is read.
            unsafe {
                gl.read_pixels(
                    0,
                    0,
                    WIDTH as i32,
                    HEIGHT as i32,
                    glow::RGBA,
                    glow::UNSIGNED_BYTE,
                    pixels,
                )
            };
            image::imageops::flip_vertical(&picture).save(path)?;
        }
        present();
    }
    // SAFETY: the context is current.
    let error = unsafe { gl.get_error() };
    ensure!(error == glow::NO_ERROR, "OpenGL reports error {error:#x}");
    clock.report(name);
    Ok(())
}
