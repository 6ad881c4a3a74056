/* The surfaces, pixel by pixel: skin, and between the lids the sclera, iris and pupil. */
#include "base/util.h"
#include "eyes/render/scene.h"

/* The iris's fibres: each layer's features round a turn and from pupil to limbus, and its depth. */
static const struct layer {
    int around, across;
    float depth;
} layers[] = {{9, 2, 0.07f},  {23, 4, 0.09f},   {47, 7, 0.11f},
              {97, 5, 0.10f}, {149, 13, 0.07f}, {263, 4, 0.06f}};

/* Noise that is fixed to the iris. `turn` is from 0 to 1, and `out` from pupil (0) to limbus (1).
 */
static float iris_noise(const irb_scene_iris *iris, int layer, float turn, int around, float out) {
    return irb_noise_around(iris->texture + layer * 0x632be5abu, turn * around, out, around);
}

/* The iris's brightness over its mean. */
static float iris_texture(const irb_scene_iris *iris, float turn, float out) {
    float fibres = 0;
    int layer = 0;
    for (; layer < (int)IRB_LENGTH(layers); layer++)
        fibres += layers[layer].depth *
                  iris_noise(iris, layer, turn, layers[layer].around, out * layers[layer].across);
    float crypt = irb_edge(iris_noise(iris, layer++, turn, 37, out * 6) - 0.62f, 0.3f);
    float furrow = irb_edge(iris_noise(iris, layer++, turn, 5, out * 22) - 0.55f, 0.4f);
    float collarette = iris->collarette + 0.07f * iris_noise(iris, layer, turn, 19, 0);

    float detail = fibres * (1.2f - 0.6f * out) -
                   0.25f * crypt * irb_hill((out - 0.4f) / 0.55f, 0) -
                   0.12f * furrow * irb_edge(out - 0.65f, 0.2f);
    float zones = iris->collarette_step * (irb_edge(out - collarette, 0.1f) - 0.6f);
    float ruff = 0.3f * irb_hill(out / 0.06f, 0), limbal_ring = 0.1f * irb_edge(out - 0.9f, 0.3f);
    return 1 + iris->contrast * detail + zones - ruff - limbal_ring;
}

/* The pupil's radius in the direction of a unit vector. */
static float pupil_radius(const irb_scene_iris *iris, irb_xy direction) {
    irb_xy wave = direction;
    float radius = 1;
    for (int i = 0; i < IRB_PUPIL_WAVES; i++) {
        wave = (irb_xy){wave.x * direction.x - wave.y * direction.y,
                        wave.x * direction.y + wave.y * direction.x};
        radius += iris->waves[i].x * wave.x + iris->waves[i].y * wave.y;
    }
    return iris->dilation * radius;
}

static float length_of(irb_xy vector) {
    return sqrtf(vector.x * vector.x + vector.y * vector.y);
}

static float sclera(const irb_scene *scene, irb_xy at) {
    float vessel = irb_hill(irb_noise(scene->skin_texture + 3, at.x * 2.5f, at.y * 6) / 0.08f, 0);
    float along = at.x / scene->lids.half_width;
    float caruncle = irb_edge(along * scene->nose - 0.82f, 0.1f);
    float shade = 1 - 0.3f * along * along - 0.05f * vessel - 0.15f * caruncle;
    return scene->sclera_grey * shade * (1 + scene->sclera_side * (at.x - scene->iris.centre.x));
}

/* The eyeball's brightness. `share` becomes the part of the pixel that is iris. */
static float eyeball(const irb_scene *scene, irb_xy at, float *share) {
    const irb_scene_iris *iris = &scene->iris;
    irb_xy flat = irb_along_gaze(iris, (irb_xy){at.x - iris->centre.x, at.y - iris->centre.y},
                                 1 / iris->foreshortened);
    float past_limbus = length_of(flat) - 1, pixel = 1.5f / scene->scale;
    float white = irb_edge(past_limbus, 1.5f * iris->limbus_width);
    if (white == 1) return sclera(scene, at);

    irb_xy ray = {flat.x - iris->pupil.x, flat.y - iris->pupil.y};
    float distance = length_of(ray) + 1e-6f;
    float past_pupil = distance - pupil_radius(iris, (irb_xy){ray.x / distance, ray.y / distance});
    float lit = irb_edge(past_pupil, pixel);
    if (lit == 0) return scene->pupil_grey;
    *share = lit * irb_edge(-past_limbus, pixel);

    /* Daugman's rubber sheet, whose rings' centres slide from the pupil's to the limbus's. A real
     * iris does not stretch evenly, so the tissue is then moved by how far the pupil has opened,
     * and a little at random. */
    float out = past_pupil / (past_pupil - past_limbus);
    float angle = atan2f(flat.y - iris->pupil.y * (1 - out), flat.x - iris->pupil.x * (1 - out));
    out += (iris->dilation - 0.4f) * out * (1 - out);
    out += 0.3f * out * (1 - out) * irb_noise(iris->strain, 2 * flat.x, 2 * flat.y);
    angle += 0.045f * irb_noise(iris->strain + 1, 2 * flat.x, 2 * flat.y);
    float turn = angle / (float)(2 * M_PI) + 1;
    float grey = scene->iris_grey * iris_texture(iris, turn - (int)turn, out);
    grey = irb_blend(scene->pupil_grey, grey, lit);
    return white > 0 ? irb_blend(grey, sclera(scene, at), white) : grey;
}

/* Skin as it is anywhere on the face: blotches, pores, the brow's shade and an oily sheen. */
static float skin(const irb_scene *scene, irb_xy at) {
    uint32_t seed = scene->skin_texture;
    float pores = irb_noise(seed, at.x * 17 + at.y * 6, at.y * 29 - at.x * 5);
    float shade = 1 + 0.11f * irb_noise(seed + 1, at.x * 0.8f, at.y * 1.1f) + 0.035f * pores;
    shade -= 0.3f * irb_hill((at.x - 2.9f * scene->nose) / 1.1f, (at.y + 0.3f) / 2.2f);
    shade *= 1 - scene->hair.brow_darkness *
                     irb_hill(at.x / 3.6f, (at.y - irb_brow_line(scene, at.x)) / 0.6f);
    float oily = irb_hill((at.x - 0.3f * scene->nose) / 1.6f, (at.y - 1.5f) / 0.6f) +
                 irb_hill(at.x / 1.1f, (at.y - scene->lids.upper + 0.6f) / 0.6f);
    return scene->skin_grey * shade +
           scene->sheen * oily * (20 + 90 * irb_edge(pores - 0.6f, 0.5f));
}

/* The shading that the lids give to skin: the fold above, the dark upper margin, the pale lower. */
static float lid_shading(const irb_scene_lids *lids, float x, float above, float below) {
    float along = x / lids->half_width, within = irb_edge(1.05f - fabsf(along), 0.25f);
    float fold = above - lids->crease * (1 - 0.5f * along * along);
    return 1 - within * (0.22f * irb_hill(fold / (fold > 0 ? 0.06f : 0.25f), 0) +
                         0.45f * irb_hill(above / 0.11f, 0) -
                         0.10f * irb_hill((below - 0.08f) / 0.08f, 0) +
                         0.10f * irb_hill((below - 0.6f) / 0.2f, 0));
}

static float surface(const irb_scene *scene, irb_xy at, float *share) {
    if (scene->kind == IRB_SCENE_EYELESS) return skin(scene, at);
    const irb_scene_lids *lids = &scene->lids;
    float above = irb_upper_lid(lids, at.x) - at.y, below = at.y - irb_lower_lid(lids, at.x);
    float open = 0, grey = 0;
    if (scene->kind != IRB_SCENE_SHUT && fabsf(at.x) < lids->half_width)
        open = irb_edge(-above, 0.03f) * irb_edge(-below, 0.04f);
    if (open > 0) {
        grey = open * eyeball(scene, at, share) * (1 - lids->shadow * irb_hill(above / 0.3f, 0));
        *share *= open;
    }
    if (open < 1) grey += (1 - open) * skin(scene, at) * lid_shading(lids, at.x, above, below);
    return grey;
}

void irb_paint_face(const irb_scene *scene, irb_canvas *canvas) {
    size_t pixel = 0;
    for (int row = 0; row < canvas->height; row++)
        for (int column = 0; column < canvas->width; column++, pixel++) {
            irb_xy at = irb_scene_to_face(scene, column, row);
            float lamp =
                (1 + scene->side_light * at.x) / (1 + 0.025f * (at.x * at.x + at.y * at.y));
            canvas->iris[pixel] = 0;
            canvas->light[pixel] = IRB_MAX(lamp, 0.1f) * surface(scene, at, &canvas->iris[pixel]);
        }
}
