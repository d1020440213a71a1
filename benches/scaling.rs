//! How the time of `Content` and `ModelBatch` grows with ten times the work: `cargo bench --bench scaling`.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::content::{Content, Text};
use cna_llgl::glam::{Mat4, Vec2, Vec3, Vec4, camera::rh};
use cna_llgl::model::{MaterialData, ModelData, PrimitiveData};
use cna_llgl::scene::{ModelBatch, SceneOptions};
use cna_llgl::*;

const SIZES: [usize; 2] = [400, 4000];
const ROUNDS: usize = 5;

/// Each operation's name and time.
type Times = Vec<(&'static str, Duration)>;
type Workload = fn(&mut GraphicsDevice, usize) -> Result<Times>;

fn time(times: &mut Times, name: &'static str, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let start = Instant::now();
    work()?;
    times.push((name, start.elapsed()));
    Ok(())
}

/// Every operation, on all of `count` small textures in one folder.
fn content(device: &mut GraphicsDevice, count: usize) -> Result<Times> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scaling");
    std::fs::create_dir_all(&folder)?;
    let write = |side: u32| {
        let image = image::RgbaImage::new(side, side);
        (0..count).try_for_each(|index| image.save(folder.join(format!("Tile{index}.png"))))
    };
    write(4)?;
    let names: Vec<String> = (0..count).map(|index| format!("tile{index}")).collect();
    let (mut content, mut times) = (Content::new(&folder)?, Times::new());
    let each =
        |work: &mut dyn FnMut(&str) -> Result<()>| names.iter().try_for_each(|name| work(name));

    for title in ["load", "load again"] {
        time(&mut times, title, || {
            each(&mut |name| Ok(content.load::<Texture2D>(device, name).map(drop)?))
        })?;
    }
    time(&mut times, "load of missing names", || {
        each(&mut |name| {
            ensure!(content.load::<Texture2D>(device, &format!("no{name}")).is_err());
            Ok(())
        })
    })?;
    time(&mut times, "get", || each(&mut |name| Ok(content.get::<Texture2D>(name).map(drop)?)))?;
    for (title, changed) in [("reload_changed, with none", 0), ("reload_changed, with all", count)]
    {
        if changed > 0 {
            write(8)?;
        }
        time(&mut times, title, || {
            ensure!(content.reload_changed(device).len() == changed);
            Ok(())
        })?;
    }
    time(&mut times, "unload", || {
        each(&mut |name| {
            ensure!(content.unload::<Texture2D>(name));
            Ok(())
        })
    })?;
    time(&mut times, "preload, and update until done", || {
        each(&mut |name| Ok(content.preload::<Texture2D>(device, name)?))?;
        while content.update(device, Duration::from_millis(4)).fraction() < 1.0 {
            std::thread::yield_now();
        }
        Ok(())
    })?;
    time(&mut times, "unload_all", || {
        content.unload_all();
        Ok(())
    })?;
    time(&mut times, "preload, and wait", || {
        each(&mut |name| Ok(content.preload::<Texture2D>(device, name)?))?;
        ensure!(content.wait(device).fraction() == 1.0 && content.failures().count() == 0);
        Ok(())
    })?;
    std::fs::remove_dir_all(folder)?;
    Ok(times)
}

/// A frame of ten copies of each of `count` models, whose triangles cover no pixel.
fn batch(device: &mut GraphicsDevice, count: usize) -> Result<Times> {
    let shape =
        ModelData::from_shape(PrimitiveData::plane(Vec2::ONE)?, MaterialData::matte(Vec4::ONE));
    let models = (0..count).map(|_| Model::new(device, &shape)).collect::<Result<Vec<_>, _>>()?;
    let poses: Vec<Pose> = models.iter().map(Model::rest_pose).collect();
    let projection = rh::proj::directx::perspective(0.8, 1.0, 0.1, 100.0);
    let world = Mat4::from_translation(Vec3::Z * -50.0);
    let mut order: Vec<usize> = (0..10 * count).map(|index| index / 10).collect();
    let mut frame = |order: &[usize]| -> Result<()> {
        let mut batch = ModelBatch::begin(device, SceneOptions::new(Mat4::IDENTITY, projection))?;
        order.iter().try_for_each(|&index| batch.draw(&models[index], &poses[index], world))?;
        batch.end()?;
        Ok(device.present()?)
    };
    let (mut random, mut times) = (fastrand::Rng::with_seed(1), Times::new());
    (0..3).try_for_each(|_| frame(&order))?;
    time(&mut times, "ModelBatch, in the same order", || frame(&order))?;
    random.shuffle(&mut order);
    time(&mut times, "ModelBatch, in a new order", || frame(&order))?;
    Ok(times)
}

/// An archive of 50,000 files for the larger `count`, in folders of 100.
fn archive(device: &mut GraphicsDevice, count: usize) -> Result<Times> {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scaling.zip");
    let name = |index: usize| format!("Levels/World{}/Room{index}", index / 100);
    let mut archive = zip::ZipWriter::new(std::io::BufWriter::new(std::fs::File::create(&path)?));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for index in 0..count * 25 / 2 {
        archive.start_file(name(index) + ".txt", stored)?;
        write!(archive, "room {index}")?;
    }
    archive.finish()?.flush()?;
    let (mut content, mut times) = (None, Times::new());
    time(&mut times, "open a zip of 12.5 times as many", || {
        content = Some(Content::new(&path)?);
        Ok(())
    })?;
    let content = content.as_mut().expect("it is open");
    time(&mut times, "load of text from it", || {
        (0..count)
            .try_for_each(|index| Ok(content.load::<Text>(device, &name(12 * index)).map(drop)?))
    })?;
    std::fs::remove_file(path)?;
    Ok(times)
}

/// Each operation's median over the rounds.
fn medians(device: &mut GraphicsDevice, workload: Workload, count: usize) -> Result<Times> {
    let rounds = (0..ROUNDS).map(|_| workload(device, count)).collect::<Result<Vec<Times>>>()?;
    let median = |row: usize| {
        let mut times: Times = rounds.iter().map(|round| round[row]).collect();
        *times.select_nth_unstable(ROUNDS / 2).1
    };
    Ok((0..rounds[0].len()).map(median).collect())
}

fn main() -> Result<()> {
    let options = DeviceOptions::new(8, 8).with_profile(Profile::Extended);
    let device = &mut GraphicsDevice::hidden(options)?;
    println!("{:32}{:>10}{:>10}", "Milliseconds for", SIZES[0], SIZES[1]);
    for workload in [content as Workload, archive, batch] {
        let [few, many] = SIZES.map(|count| medians(device, workload, count));
        for ((name, few), (_, many)) in few?.into_iter().zip(many?) {
            let [few, many] = [few, many].map(|time| time.as_secs_f64() * 1e3);
            println!("{name:32}{few:10.2}{many:10.2}");
        }
    }
    Ok(())
}
