//! Primitives, collections, and a game's own types.

use std::collections::HashMap;
use std::time::Duration;

use cna_llgl::content::{TextureData, Xnb, XnbKind, XnbReaders, XnbReference, XnbValue};
use cna_llgl::glam::{IVec2, Mat4, Vec2, Vec3, vec2};
use cna_llgl::math::{BoundingSphere, Plane};
use cna_llgl::*;

use crate::files::assert_refused;
use crate::writer::*;

fn read<T: XnbValue>(file: Writer) -> Result<T> {
    Xnb::from_bytes(&file.plain(), &readers())?.asset().get()
}

#[test]
fn primitives_are_read_as_their_rust_types() -> Result<()> {
    assert_eq!(read(xnb().string("héllo")), Ok("héllo".to_owned()));
    assert_eq!(read(xnb().string(&"long".repeat(100))), Ok("long".repeat(100)));
    assert_eq!(read(xnb().object("Int16").put(-2i16)), Ok(-2i16));
    assert_eq!(read(xnb().object("Char").raw("€".as_bytes())), Ok('€'));
    assert_eq!(
        read(xnb().object("TimeSpan").put(15_000_001i64)),
        Ok(Duration::new(1, 500_000_100))
    );
    assert_eq!(read(xnb().object("Decimal").put([125, 0, 0, 0x8002_0000u32])), Ok(-1.25f64));
    assert_eq!(read(xnb().object("Point").put([3, -4])), Ok(IVec2::new(3, -4)));
    assert_eq!(read(xnb().object("Color").put([1u8, 2, 3, 4])), Ok(Color::rgba(1, 2, 3, 4)));
    assert_eq!(read(old_xnb().object("Color").put([1u8, 2, 3, 4])), Ok(Color::rgba(3, 2, 1, 4)));
    assert_eq!(
        read(xnb().object("Plane").put([0f32, 1.0, 0.0, 2.0])),
        Ok(Plane::new(Vec3::Y, 2.0))
    );
    assert_eq!(
        read(xnb().object("BoundingSphere").put([1f32, 0.0, 0.0, 2.0])),
        Ok(BoundingSphere::new(Vec3::X, 2.0))
    );
    // M41 to M43 are XNA's translation.
    let matrix: Mat4 =
        read(xnb().object("Matrix").put(std::array::from_fn::<f32, 16, _>(|i| i as f32)))?;
    assert_eq!(matrix.w_axis.to_array(), [12.0, 13.0, 14.0, 15.0]);
    assert_refused(
        read::<String>(xnb().object("Single").put(1f32)),
        ErrorKind::Content,
        "it contains f32, not String",
    );
    assert_refused(read::<String>(xnb().null()), ErrorKind::Content, "it contains null");
    Ok(())
}

pub fn scores() -> Writer {
    let list = generic("System.Collections.Generic.List", &["System.Int32"]);
    let file = xnb().object(&generic("Dictionary", &["System.String", &list])).put(2);
    file.string("ann").list("System.Int32").counted(&[3, 1]).string("bo").null()
}

#[test]
fn collections_have_structs_bare_and_classes_with_their_readers() {
    let names = xnb().object(&generic("Array", &["System.String"])).put(2).string("a").null();
    assert_eq!(read(names), Ok(vec![Some("a".to_owned()), None]));
    let expected = HashMap::from([("ann".to_owned(), Some(vec![3, 1])), ("bo".to_owned(), None)]);
    assert_eq!(read(scores()), Ok(expected));

    let rows = xnb()
        .list("System.Byte[]")
        .put(1)
        .object(&generic("Array", &["System.Byte"]))
        .counted(&[7u8, 8]);
    assert_eq!(read(rows), Ok(vec![vec![7u8, 8]]));
    let keys = xnb()
        .naming(&generic("Enum", &["Game.Key"]))
        .object(&generic("Dictionary", &["Game.Key", "System.Boolean"]));
    assert_eq!(read(keys.put(1).put(5).put(1u8)), Ok(HashMap::from([(5, true)])));
    let optional = xnb()
        .list(&generic("System.Nullable", &["System.Single"]))
        .put(2)
        .put(0u8)
        .put(1u8)
        .put(2f32);
    assert_eq!(read(optional), Ok(vec![None, Some(2f32)]));
}

#[derive(Clone, Debug, PartialEq)]
struct Spawn(Vec2, u8);

#[derive(Clone, Debug)]
struct Level {
    version: i32,
    spawns: Vec<Spawn>,
    map: TextureData,
    music: Option<XnbReference>,
    theme: Option<usize>,
}

impl XnbValue for Spawn {}
impl XnbValue for Level {}

pub fn readers() -> XnbReaders {
    let mut readers = XnbReaders::new();
    readers.add_struct("Game.Spawn", |input| Ok(Spawn(input.read()?, input.read()?)));
    readers.add("Game.LevelReader", |input| {
        let (spawns, map) = (input.object()?, input.object()?);
        Ok(Level {
            version: input.reader_version(),
            spawns,
            map,
            music: input.reference()?,
            theme: input.shared()?,
        })
    });
    readers.add("Game.Title", |input| Ok(input.object::<String>()?.to_uppercase()));
    readers.add::<i32>("Game.Strict", |_| anyhow::bail!("too old"));
    readers
}

pub fn level() -> Writer {
    let mut file = xnb().object("Game.LevelReader, Game, Version=1.0.0.0");
    file.shared = 1;
    let file = file.list("Game.Spawn").put(1).put(vec2(1.0, 2.0)).put(9u8).dot(Color::TEAL);
    file.text(r"..\Music\Cave").small(1).string("dark")
}

#[test]
fn a_game_reads_its_own_types() -> Result<()> {
    let file = Xnb::from_bytes(&level().lz4(), &readers())?;
    let level: Level = file.asset().get()?;
    assert_eq!(
        (file.kind(), level.version, level.spawns),
        (XnbKind::Other, 3, vec![Spawn(vec2(1.0, 2.0), 9)])
    );
    assert_eq!(level.map.colors(0, 0)?, [Color::TEAL]);
    assert_eq!(level.music.unwrap().name_from("Levels/One"), r"Levels/..\Music\Cave");
    assert_eq!(file.shared(level.theme.unwrap())?.get(), Ok("dark".to_owned()));

    let title = generic("Reflective", &["Game.Title"]);
    assert_eq!(
        read(xnb().list("Game.Title").put(1).object(&title).string("up")),
        Ok(vec!["UP".to_owned()])
    );
    assert_refused(
        read::<i32>(xnb().object("Game.Strict")),
        ErrorKind::Content,
        "the reader of Game.Strict: too old",
    );
    Ok(())
}

#[test]
fn a_reader_that_is_missing_is_refused_by_name_once_it_is_needed() {
    let kind = ErrorKind::Unsupported;
    assert_refused(
        read::<i32>(xnb().object("Other.MapReader, Other")),
        kind,
        "no reader for Other.MapReader; write one",
    );
    let item = generic("Reflective", &["Other.Item"]);
    assert_refused(read::<i32>(xnb().object(&item)), kind, "no reader for Other.Item;");
    assert_refused(
        read::<i32>(xnb().naming(&item).list("Other.Item").put(1).put(0)),
        kind,
        "no reader for Other.Item;",
    );
    assert_refused(
        read::<i32>(xnb().object("Effect").bytes(&[0xFEu8, 0xFF, 9, 1])),
        kind,
        "for the Xbox 360",
    );
    assert_eq!(read(xnb().naming("Other.MapReader").object("Int32").put(4)), Ok(4));
    let mut newer = xnb().null();
    newer.version = 6;
    assert_refused(read::<i32>(newer), kind, "version 6");
}

#[test]
fn an_array_of_several_dimensions_keeps_its_indices() -> Result<()> {
    let array =
        |of: &str, lengths: &[u32]| xnb().object(&generic("MultiArray", &[of])).counted(lengths);
    // Each item is its indices as digits. The first changes fastest.
    let grid = array("System.Int32", &[2, 3]).put([11, 21, 12, 22, 13, 23]);
    assert_eq!(read(grid), Ok(vec![vec![11, 12, 13], vec![21, 22, 23]]));
    let cube = array("System.Byte", &[2, 2, 2]).put([0u8, 100, 10, 110, 1, 101, 11, 111]);
    assert_eq!(read::<Vec<Vec<Vec<u8>>>>(cube)?, [[[0, 1], [10, 11]], [[100, 101], [110, 111]]]);
    let names = array("System.String", &[2, 1]).string("a").null();
    assert_eq!(read(names), Ok(vec![vec![Some("a".to_owned())], vec![None]]));
    assert_eq!(read(array("System.Int32", &[2, 0])), Ok(vec![Vec::<i32>::new(); 2]));

    for (lengths, kind, words) in [
        (&[][..], ErrorKind::Content, "0 dimensions"),
        (&[2, 3], ErrorKind::Content, "6 items do not fit"),
        (&[u32::MAX, 0], ErrorKind::OutOfRange, "limit of 4194304"),
    ] {
        assert_refused(read::<Vec<Vec<i32>>>(array("System.Int32", lengths)), kind, words);
    }
    Ok(())
}
