"""`encode`, on synthetic textures."""

import numpy as np
import pytest
from PIL import Image

ENCODERS = {"masek": (2, 10, 512), "ma": (2, 10, 512), "ising": (2, 8, 128)}
each_encoder = pytest.mark.parametrize("encoder", ENCODERS)


def pattern(rng):
    """A synthetic iris of unit variance. Along the angles its power falls as f^-1.45, which gives
    log-Gabor codes the run lengths that they have on real eyes."""
    across = np.fft.rfftfreq(512).clip(1 / 128) ** -0.725 * np.exp(-8 * np.fft.rfftfreq(512) ** 2)
    down = np.exp(-((np.fft.fftfreq(64) * 12) ** 2))[:, None]
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((64, 512))) * across * down)
    return field / field.std()


def grey(values):
    return np.clip(np.rint(values), 0, 255).astype(np.uint8)


def texture(seed):
    return grey(120 + 20 * pattern(np.random.default_rng(seed)))


def eyelid(centre=380, width=90):
    """True on the iris: all but a parabola from the outer edge, and a reflection."""
    rows, angles = np.mgrid[:64, :512]
    away = (angles - centre + 256) % 512 - 256
    return (rows < 8 + 56 * (away / width) ** 2) & (np.hypot(rows - 20, angles - 100) > 7)


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    if pixels.dtype == bool and path.suffix == ".pgm":  # one bit a pixel would make it a PBM
        pixels = pixels * np.uint8(255)
    Image.fromarray(pixels).save(path)


@pytest.fixture
def encode(irisbatch, tmp_path):
    """Saves images by file name in a new folder, encodes it, and gives the unpacked gallery."""

    def run(images, encoder="masek", *options):
        folder = tmp_path / f"textures{len(list(tmp_path.glob('textures*')))}"
        for name, pixels in images.items():
            save(folder / name, pixels)
        done = irisbatch("encode", folder, "--encoder", encoder, "--out", "out.npz", *options)
        with np.load(tmp_path / "out.npz") as file:
            gallery = dict(file, notes=done.stderr)
        for key in ("codes", "masks"):
            gallery[key] = np.unpackbits(gallery[key], -1).astype(bool)
        return gallery

    return run


def distance(gallery, a, b, shift=0):
    codes, masks = gallery["codes"], gallery["masks"]
    valid = masks[a] & np.roll(masks[b], shift, -1)
    return (codes[a] != np.roll(codes[b], shift, -1))[valid].mean()


@each_encoder
def test_turning_a_texture_turns_its_code_exactly(encode, encoder):
    stride = 512 // ENCODERS[encoder][2]
    turns = [0, 1, 7, 67, -3]
    images = {}
    for i, turn in enumerate(turns):
        images[f"{i}.png"] = np.roll(texture(1), turn * stride, 1)
        images[f"{i}_mask.png"] = np.roll(eyelid(), turn * stride, 1)
    gallery = encode(images, encoder)
    assert gallery["codes"].shape[1:] == ENCODERS[encoder]
    assert 0.4 < gallery["codes"][0].mean() < 0.6
    for i, turn in enumerate(turns):
        for key in ("codes", "masks"):
            assert np.array_equal(gallery[key][i], np.roll(gallery[key][0], turn, -1))


@each_encoder
@pytest.mark.parametrize("size", [(512, 64), (360, 128), (240, 20)])
def test_occluded_pixels_reach_no_bit(encode, encoder, size):
    iris = np.array(Image.fromarray(texture(2)).resize(size))
    mask = np.array(Image.fromarray(eyelid()).resize(size))
    noise = np.random.default_rng(0).integers(0, 256, iris.shape, np.uint8)
    images = {"bare.png": np.where(mask, iris, np.uint8(255))}
    for name, cover in {"black": 0, "noise": noise, "white": 255}.items():
        images[f"{name}.png"] = np.where(mask, iris, cover).astype(np.uint8)
        images[f"{name}_mask.png"] = mask
    images["whole.png"] = iris
    gallery = encode(images, encoder)
    bare, black, noisy, white, whole = range(5)
    for key in ("codes", "masks"):
        assert np.array_equal(gallery[key][black], gallery[key][noisy])
        assert np.array_equal(gallery[key][black], gallery[key][white])
    # The valid bits are nearly those of the uncovered iris, and nearer than without the mask.
    assert distance(gallery, white, whole) < min(0.03, distance(gallery, bare, whole) / 2)


@pytest.mark.parametrize(("encoder", "rows"), [("masek", 5), ("ma", 5), ("ising", 7)])
def test_a_bit_is_valid_where_most_of_its_band_is(encode, encoder, rows):
    _, rings, angles = ENCODERS[encoder]
    masks = encode({"a.png": texture(3), "a_mask.png": eyelid()}, encoder)["masks"][0]
    expected = eyelid()[: rings * rows].reshape(rings, rows, 512).mean(1) > 0.5
    assert np.array_equal(masks, [expected[:, :: 512 // angles]] * 2)


@pytest.mark.parametrize(("encoder", "rows", "wavelength"), [("masek", 5, 24), ("ising", 7, 38)])
def test_log_gabor_codes_agree_with_a_fourier_transform(encode, encoder, rows, wavelength):
    _, rings, angles = ENCODERS[encoder]
    pixels = texture(4).astype(float)
    light = np.mean([np.roll(pixels, i, 1) for i in range(-32, 33)], 0)
    signals = (pixels / light - 1)[: rings * rows].reshape(rings, rows, 512).mean(1)
    gain = np.zeros(512)
    gain[1:257] = np.exp(-0.5 * (np.log(np.arange(1, 257) / 512 * wavelength) / np.log(0.5)) ** 2)
    response = np.fft.ifft(np.fft.fft(signals) * gain)[:, :: 512 // angles]
    response = np.array([response.real, response.imag])
    code = encode({"a.png": texture(4)}, encoder)["codes"][0]
    firm = abs(response) > 1e-6
    assert np.array_equal(code[firm], response[firm] > 0)


def test_ma_flips_at_the_steepest_points_and_ignores_small_ripples(encode):
    """The wavelet is a smoothed derivative, so its extrema are a wave's points of inflection."""
    phase = 2 * np.pi * np.arange(512) / 64
    wave = 120 + 60 * np.sin(phase) + 1.5 * np.sin(8 * phase)
    code = encode({"a.png": grey(np.tile(wave, (64, 1)))}, "ma")["codes"][0]
    assert ((code != np.roll(code, 1, -1)).sum(-1) == 16).all()
    firm = abs(np.sin(phase)) > 0.4
    assert (code[..., firm] == (np.sin(phase) < 0)[firm]).all()


@pytest.mark.parametrize(("encoder", "real"), [("masek", 0.095), ("ising", 0.237), ("ma", 0.086)])
def test_runs_are_as_long_as_in_real_codes(encode, encoder, real):
    codes = encode({f"{i}.png": texture(i) for i in range(8)}, encoder)["codes"]
    assert (codes != np.roll(codes, 1, -1)).mean() == pytest.approx(real, rel=0.1)


@pytest.fixture(scope="module")
def captures():
    """Three of each of 12 synthetic eyes, each with its own noise, tilt, lighting and eyelid."""
    rng, images = np.random.default_rng(5), {}
    turn = 2 * np.pi * np.arange(512) / 512
    for eye in range(12):
        iris = pattern(rng)
        for sample in range(3):
            seen = np.roll(iris, rng.integers(-4, 5), 1) + 0.4 * pattern(rng)
            lamp = rng.uniform(0.5, 1.2) * (1 + 0.4 * np.sin(turn + rng.uniform(0, 7)))
            lamp = lamp * np.linspace(rng.uniform(0.4, 1), 1, 64)[:, None]
            pixels = lamp * (110 + 14 * seen) + rng.uniform(0, 30) + rng.normal(0, 4, (64, 512))
            mask = eyelid(rng.integers(360, 400), rng.integers(40, 110))
            images[f"e{eye}_{sample}.png"] = grey(np.where(mask, pixels, 250))
            images[f"e{eye}_{sample}_mask.png"] = mask
    return images


@each_encoder
def test_eyes_are_told_apart_through_noise_tilt_and_lighting(encode, captures, encoder):
    gallery = encode(captures, encoder, "--eye-pattern", r"(e\d+)_")
    scores = {True: [], False: []}
    for a, b in zip(*np.triu_indices(36, 1), strict=True):
        least = min(distance(gallery, a, b, shift) for shift in range(-8, 9))
        scores[gallery["labels"][a] == gallery["labels"][b]].append(least)
    assert len(scores[True]) == 36
    assert max(scores[True]) < 0.3 and min(scores[False]) > 0.38


@each_encoder
def test_lighting_hardly_changes_a_code(encode, encoder):
    lamp = (0.9 + 0.5 * np.sin(2 * np.pi * np.arange(512) / 512)) * np.linspace(0.5, 1, 64)[:, None]
    gallery = encode({"a.png": texture(6), "b.png": grey(texture(6) * lamp)}, encoder)
    assert distance(gallery, 0, 1) < 0.03


def test_threads_change_nothing(encode, captures):
    one, three = (encode(captures, "ma", "--threads", threads) for threads in (1, 3))
    for key in ("codes", "masks", "names"):
        assert np.array_equal(one[key], three[key])


@each_encoder
def test_other_sizes_give_nearly_the_same_code(encode, encoder):
    images = {"0.png": texture(7)}
    for size in [(1024, 128), (360, 128), (256, 32), (2000, 100)]:
        images[f"{size[0]}.png"] = np.array(Image.fromarray(texture(7)).resize(size, Image.LANCZOS))
    gallery = encode(images, encoder)
    assert gallery["masks"].all()
    assert max(distance(gallery, 0, i) for i in range(1, 5)) < 0.06


def test_every_image_format_gives_the_same_code(encode):
    pixels, mask = texture(8), eyelid()
    images = {
        **{f"{kind}.{kind}": pixels for kind in ("png", "bmp", "tif", "pgm", "TIFF")},
        **{f"{kind}_mask.{kind}": mask for kind in ("png", "bmp", "tif", "pgm", "TIFF")},
        "rgb.png": np.stack([pixels] * 3, -1),
        "rgb_mask.png": mask.astype(np.uint8),
        "wide.png": pixels.astype(np.uint16) * 257,
        "wide_mask.jpg": mask,
        "z.jpg": pixels,
        "z_mask.png": mask,
    }
    gallery = encode(images)
    assert len(gallery["names"]) == 8
    assert (gallery["masks"] == gallery["masks"][0]).all() and not gallery["masks"].all()
    assert (gallery["codes"][:-1] == gallery["codes"][0]).all()
    assert distance(gallery, 0, 7) < 0.03


@pytest.mark.parametrize("kind", ["png", "tif"])
def test_16_bit_images_give_the_same_code_however_many_bits_they_use(encode, kind):
    pixels, mask = texture(8), eyelid()
    images = {"08.png": pixels, "08_mask.png": mask}
    for bits, white in {10: 1, 12: 255, 14: 4095, 16: 65535}.items():
        images[f"{bits}.{kind}"] = pixels.astype(np.uint16) << (bits - 8)
        images[f"{bits}_mask.{kind}"] = mask * np.uint16(white)
    gallery = encode(images)
    assert (gallery["codes"] == gallery["codes"][0]).all()
    assert (gallery["masks"] == gallery["masks"][0]).all()


EYE_IMAGE = np.arange(280 * 320, dtype=np.uint8).reshape(280, 320)


@pytest.mark.parametrize(
    ("texture_file", "mask_file", "others", "name"),
    [
        ("s.1.png", "s.1_mask.png", [], "s.1"),
        ("s_texture.png", "s_mask.tiff", ["s.jpg"], "s"),
        ("s_texture.png", "s_texture_mask.png", [], "s"),
        ("s_imno.bmp", "s_mano.bmp", ["s_mask.bmp", "s_segm.bmp", "s_code.bmp"], "s"),
        ("Images/s_imno.bmp", "Masks/s_mano.bmp", [], "Images/s"),
        ("a/textures/s.png", "a/masks/s_MASK.PNG", [], "a/textures/s"),
    ],
)
def test_files_are_found_as_tools_name_them(encode, texture_file, mask_file, others, name):
    plain = encode({"a.png": texture(9), "a_mask.png": eyelid()})
    found = encode(
        {texture_file: texture(9), mask_file: eyelid()} | dict.fromkeys(others, EYE_IMAGE)
    )
    assert list(found["names"]) == [name]
    assert np.array_equal(found["codes"], plain["codes"])
    assert np.array_equal(found["masks"], plain["masks"])
    assert ("left out" in found["notes"]) == bool(others)


def test_a_texture_never_takes_the_mask_of_its_namesake(encode):
    gallery = encode({"1/s.png": texture(1), "2/s.png": texture(2), "2/s_mask.png": eyelid()})
    assert [mask.all() for mask in gallery["masks"]] == [True, False]
    assert "1 of 2 textures" in gallery["notes"]


@pytest.mark.parametrize("masks", ["masks", "textures0/masks"])
def test_masks_in_a_folder_of_their_own(irisbatch, tmp_path, masks):
    for eye in "12":
        save(tmp_path / "textures0" / eye / "s.png", texture(int(eye)))
        save(tmp_path / masks / eye / "s.png", eyelid(width=40 * int(eye)))
    irisbatch("encode", "textures0", "--masks", masks, "--encoder", "ma", "--out", "out.npz")
    valid = np.unpackbits(np.load(tmp_path / "out.npz")["masks"], -1).mean((1, 2, 3))
    assert len(valid) == 2 and 1 > valid[0] > valid[1]


@each_encoder
def test_blank_and_wholly_masked_textures_match_nothing(encode, encoder):
    blank = np.full((48, 360), 77, np.uint8)
    images = {"a.png": blank, "b.png": texture(1), "b_mask.png": np.zeros((64, 512), bool)}
    gallery = encode(images, encoder)
    assert not gallery["masks"].any()
    assert "2 textures, such as a, are blank" in gallery["notes"]


def test_inverted_masks_are_refused_unless_trusted(irisbatch, tmp_path):
    for name in "abc":
        save(tmp_path / "in" / f"{name}.png", texture(1))
        save(tmp_path / "in" / f"{name}_mask.png", ~eyelid())
    command = ["encode", "in", "--encoder", "masek", "--out", "out.npz"]
    assert "inverted" in irisbatch.error(*command)
    irisbatch(*command, "--trust-input")


def test_masks_that_were_asked_for_must_be_found(irisbatch, tmp_path):
    save(tmp_path / "in" / "a.png", texture(1))
    save(tmp_path / "masks" / "b.png", eyelid())
    command = ["encode", "in", "--encoder", "masek", "--out", "out.npz"]
    assert "NAME_m" in irisbatch.error(*command, "--mask-suffix", "_m")
    assert "b.png" in irisbatch.error(*command, "--masks", "masks")


def test_other_endings(encode):
    images = {"a-t.png": texture(1), "a-m.png": eyelid()}
    gallery = encode(images, "ma", "--code-suffix=-t", "--mask-suffix=-m")
    assert list(gallery["names"]) == ["a"] and not gallery["masks"].all()


@pytest.mark.parametrize(
    ("images", "words"),
    [
        ({"a.png": texture(1), "eye.png": EYE_IMAGE}, ["eye.png", "320 x 280", "apart"]),
        ({"tall.png": texture(1).T}, ["every image was refused"]),
        ({"a.png": texture(1), "a_noise.jpg": grey(255 * eyelid())}, ["a_noise.jpg", "mask"]),
        ({"code.png": texture(1)[:1]}, ["code.png", "too few"]),
        ({"a.png": texture(1), "a_mask.png": EYE_IMAGE}, ["a_mask.png", "320 x 280", "512 x 64"]),
        ({"a.png": texture(1), "a_noise.png": eyelid()}, ["a_noise.png", "--mask-suffix"]),
        ({"a.png": texture(1), "b_mask.png": eyelid()}, ["a.png", "b_mask.png"]),
        ({"a.png": texture(1), "a.bmp": texture(1)}, ["a.png", "a.bmp", "same name"]),
        ({"a_mask.png": eyelid()}, ["no texture"]),
    ],
)
def test_unfit_images_are_refused_by_name(irisbatch, tmp_path, images, words):
    for name, pixels in images.items():
        save(tmp_path / "in" / name, pixels)
    message = irisbatch.error("encode", "in", "--encoder", "masek", "--out", "out.npz")
    assert all(word in message for word in words), message
    assert not (tmp_path / "out.npz").exists()


def test_the_first_damaged_file_is_the_one_named(irisbatch, tmp_path):
    for name in "abcd":
        save(tmp_path / "in" / f"{name}.png", texture(1))
    for name in "bcd":
        path = tmp_path / "in" / f"{name}.png"
        path.write_bytes(path.read_bytes()[:-500])
    command = ["encode", "in", "--encoder", "ising", "--out", "out.npz", "--threads", 4]
    assert "in/b.png: the image is damaged" in irisbatch.error(*command)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"subsampling": 2}])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_a_jpeg_has_the_pixels_that_others_see(irisbatch, tmp_path, mode, options):
    (tmp_path / "in").mkdir()
    Image.fromarray(texture(1)).convert(mode).save(tmp_path / "in" / "a.jpg", **options)
    Image.open(tmp_path / "in" / "a.jpg").save(tmp_path / "in" / "b.png")
    irisbatch("encode", "in", "--encoder", "masek", "--out", "out.npz")
    codes = np.load(tmp_path / "out.npz")["codes"]
    assert (codes[0] == codes[1]).all()


@pytest.mark.parametrize(
    "damage",
    [
        lambda jpeg: jpeg[:-500],
        lambda jpeg: jpeg[:-900] + jpeg[-400:],
        lambda jpeg: jpeg.replace(b"\xff\xdb", b"\xff\xfe"),  # a table becomes a comment
    ],
)
def test_no_pixel_of_a_jpeg_is_made_up(irisbatch, tmp_path, damage):
    path = tmp_path / "in" / "a.jpg"
    save(path, texture(1))
    path.write_bytes(damage(path.read_bytes()))
    message = irisbatch.error("encode", "in", "--encoder", "masek", "--out", "out.npz")
    assert "a.jpg: the image is damaged" in message


def test_wrong_usage(irisbatch, tmp_path):
    save(tmp_path / "in" / "a.png", texture(1))
    assert "--out" in irisbatch.error("encode", "in", "--encoder", "ma", status=2)
    assert "'lg'" in irisbatch.error("encode", "in", "--encoder", "lg", "--out", "o.npz", status=2)
