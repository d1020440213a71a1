//! Times maps and particles on the null renderer: `cargo bench -p cna-llgl-2d`. `docs/2d.md` has the figures.

use std::io::Write;
use std::time::Instant;

use base64::Engine;
use cna_llgl::anyhow::Result;
use cna_llgl::content::{Content, ContentSource};
use cna_llgl::glam::{Mat4, Vec2, Vec3, camera::rh, vec2};
use cna_llgl::scene::{ModelBatch, SceneOptions};
use cna_llgl::*;
use cna_llgl_2d::*;

const ROUNDS: usize = 60;
const STEP: f32 = 1.0 / 60.0;

type Work = Box<dyn FnMut(&mut GraphicsDevice) -> Result<()>>;

/// Three layers with a random one of 256 tiles in every cell, half of them mirrored.
fn load_map(device: &mut GraphicsDevice, orientation: &str, side: usize) -> Result<TileMap> {
    let mut random = fastrand::Rng::with_seed(1);
    let ids = (0..side * side).map(|_| random.u32(1..=256) | u32::from(random.bool()) << 31);
    let mut packed = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytemuck::cast_slice(&ids.collect::<Vec<u32>>()))?;
    let data = base64::engine::general_purpose::STANDARD.encode(packed.finish()?);
    let layer =
        format!(r#"<layer><data encoding="base64" compression="zlib">{data}</data></layer>"#);
    let tmx = format!(
        r#"<map orientation="{orientation}" width="{side}" height="{side}" tilewidth="16" tileheight="16">
        <tileset firstgid="1" tilewidth="16" tileheight="16"><image source="tiles.png"/></tileset>
        {layer}{layer}{layer}</map>"#
    );
    let mut png: Vec<u8> = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, 256, 256);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&[255; 256 * 256 * 4])?;
    let files: [(&str, &[u8]); 2] = [("map.tmx", tmx.leak().as_bytes()), ("tiles.png", png.leak())];

    let mut content = Content::from_source(ContentSource::embedded(files));
    let (start, mut map) = (Instant::now(), None);
    let memory = allocation_counter::measure(|| map = Some(content.load(device, "map")));
    println!(
        "{side}x{side} {orientation} loads in {:.0} ms, and takes {:.2} bytes a tile in each layer",
        start.elapsed().as_secs_f64() * 1e3,
        memory.bytes_current as f64 / (3 * side * side) as f64
    );
    Ok(map.expect("it has been loaded")?)
}

/// The camera circles the map's middle, 8 pixels a frame, with the view always full.
fn scroll(map: TileMap, zoom: f32) -> Work {
    let [min, max] = map.bounds();
    let (radius, mut angle) = ((max - min).min_element() / 6.0, 0.0);
    Box::new(move |device| {
        angle += 8.0 / radius;
        let mut camera = Camera2D::at(min.midpoint(max) + Vec2::from_angle(angle) * radius);
        camera.zoom = zoom;
        let options = SpriteOptions::new().with_transform(camera.matrix(device.viewport()));
        let mut batch = SpriteBatch::begin(device, options)?;
        map.draw(&mut batch, MapOptions::new())?;
        Ok(batch.end()?)
    })
}

/// About `count` live at any time, and half of them are replaced each second.
fn fountain<V: Space>(count: usize, gravity: V, spin: f32) -> Result<ParticleSystem<V>> {
    let emitter = Emitter::default()
        .with_capacity(count * 11 / 10)
        .with_rate(count as f32 / 2.0)
        .with_lifetime(1.5..=2.5)
        .with_speed(50.0..=300.0)
        .with_acceleration(gravity)
        .with_drag(0.5)
        .with_size(2.0..=6.0)
        .with_spin(-spin..=spin)
        .with_scale([1.0, 2.0])
        .with_color([Color::YELLOW, Color::RED])
        .with_opacity([1.0, 0.0]);
    let mut system = ParticleSystem::new(emitter, 1)?;
    system.update(3.0)?;
    Ok(system)
}

fn sprites(device: &GraphicsDevice, count: usize, spin: f32) -> Result<Work> {
    let (mut system, frame) =
        (fountain(count, vec2(0.0, 90.0), spin)?, device.white_texture().into());
    system.set_position(vec2(640.0, 360.0))?;
    Ok(Box::new(move |device| {
        system.update(STEP)?;
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        system.draw(&mut batch, &frame)?;
        Ok(batch.end()?)
    }))
}

fn billboards(device: &GraphicsDevice, count: usize) -> Result<Work> {
    let (mut system, frame) =
        (fountain(count, Vec3::NEG_Y * 90.0, 3.0)?, device.white_texture().into());
    let view = Mat4::from_translation(Vec3::NEG_Z * 1500.0);
    let projection = rh::proj::directx::perspective(1.0, 16.0 / 9.0, 1.0, 5000.0);
    Ok(Box::new(move |device| {
        system.update(STEP)?;
        let mut batch = ModelBatch::begin(device, SceneOptions::new(view, projection))?;
        system.draw(&mut batch, &frame)?;
        Ok(batch.end()?)
    }))
}

fn main() -> Result<()> {
    let options = DeviceOptions::new(1280, 720).with_profile(Profile::Extended);
    let device = &mut GraphicsDevice::hidden(options.with_renderer(Renderer::Null))?;
    let large = load_map(device, "orthogonal", 4096)?;
    let mut workloads: Vec<(&str, usize, Work)> = vec![
        ("map-128", 50, scroll(load_map(device, "orthogonal", 128)?, 1.0)),
        ("map-4096", 50, scroll(large.clone(), 1.0)),
        ("map-4096-far", 5, scroll(large, 0.1_f32.sqrt())),
        ("map-isometric", 20, scroll(load_map(device, "isometric", 1024)?, 1.0)),
        ("particles", 5, sprites(device, 100_000, 0.0)?),
        ("particles-spinning", 5, sprites(device, 100_000, 3.0)?),
        ("particles-million", 1, sprites(device, 1_000_000, 0.0)?),
        ("particles-billboards", 5, billboards(device, 100_000)?),
    ];

    // The workloads take turns, so that a busy machine slows all of them alike.
    let mut results = vec![(Vec::<f64>::new(), FrameStatistics::default(), 0); workloads.len()];
    for _ in 0..ROUNDS {
        for ((_, frames, work), (times, statistics, allocations)) in
            workloads.iter_mut().zip(&mut results)
        {
            let mut frame = || {
                let start = Instant::now();
                device.clear(Color::BLACK)?;
                work(device)?;
                device.present()?;
                anyhow::Ok(start.elapsed().as_secs_f64() * 1e3)
            };
            frame()?;
            let mut round = (0..*frames).map(|_| frame()).collect::<Result<Vec<f64>>>()?;
            round.sort_by(f64::total_cmp);
            times.push(round[round.len() / 2]);
            *allocations = allocation_counter::measure(|| drop(frame())).count_total;
            *statistics = device.statistics();
        }
    }
    for ((name, ..), (mut times, statistics, allocations)) in workloads.into_iter().zip(results) {
        times.sort_by(f64::total_cmp);
        println!(
            "{name:21} median {:.3} ms, fastest {:.3} ms, {} sprites, {} draws, {allocations} allocations",
            times[ROUNDS / 2],
            times[0],
            statistics.sprites,
            statistics.draws
        );
    }
    Ok(())
}
