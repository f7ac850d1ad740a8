/* haze.lua looks the same in a framebuffer with samples, and with reversed depth under glClipControl. It takes the game's
   depth and colour, and the game's own things are drawn within it. */

#define GL_GLEXT_PROTOTYPES
#include "../examples/example.h"
#include <SDL_opengl.h>
#include <assert.h>

typedef struct { GLubyte pixels[HEIGHT][WIDTH][4]; } Picture;

static GLuint new_framebuffer(int samples) {
  GLuint framebuffer, buffers[2];
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glGenRenderbuffers(2, buffers);
  for (int is_depth = 0; is_depth < 2; is_depth++) {
    glBindRenderbuffer(GL_RENDERBUFFER, buffers[is_depth]);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, is_depth ? GL_DEPTH_COMPONENT32F : GL_RGBA8, WIDTH, HEIGHT);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, is_depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, buffers[is_depth]);
  }
  return framebuffer;
}

/* Blue, with a green stripe in every 16 columns. */
static void clear_to_stripes(void) {
  glClearColor(0, 0, 1, 1);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glClearColor(0, 1, 0, 1);
  glEnable(GL_SCISSOR_TEST);
  for (int x = 0; x < WIDTH; x += 16) {
    glScissor(x, 0, 8, HEIGHT);
    glClear(GL_COLOR_BUFFER_BIT);
  }
  glDisable(GL_SCISSOR_TEST);
}

static void draw(DpsRenderer renderer, DpsScene scene, DpsView view, int samples, bool is_reversed, Picture *picture) {
  GLuint resolved = new_framebuffer(0), target = new_framebuffer(samples);
  glViewport(0, 0, WIDTH, HEIGHT);
  glClipControl(GL_LOWER_LEFT, is_reversed ? GL_ZERO_TO_ONE : GL_NEGATIVE_ONE_TO_ONE);
  glClearDepth(is_reversed ? 0 : 1);
  for (float *column = view.projection; is_reversed && column < view.projection + 16; column += 4) column[2] = (column[3] - column[2]) / 2;
  clear_to_stripes();
  check(dps_gl_draw(renderer, scene, &view, is_reversed ? DPS_GL_REVERSED_DEPTH : 0));
  glBlitNamedFramebuffer(target, resolved, 0, 0, WIDTH, HEIGHT, 0, 0, WIDTH, HEIGHT, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glBindFramebuffer(GL_FRAMEBUFFER, resolved);
  glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, picture);
  assert(glGetError() == GL_NO_ERROR);
}

static void check_picture(const Picture *picture) {
  const GLubyte (*row)[4] = picture->pixels[HEIGHT / 2];
  assert(abs(row[WIDTH / 2 - 90][0] - 64) <= 4);
  int shifted = 0;
  for (int x = WIDTH / 2 + 20; x < WIDTH; x++) {
    /* Stripes may have moved, but nothing else has come in. */
    assert(row[x][0] == 0 && abs(row[x][1] + row[x][2] - 255) <= 2);
    shifted += (row[x][1] > 127) != (x % 16 < 8);
  }
  assert(shifted > 5);
}

static GLuint new_texture(GLenum internal, GLenum format, const float *texel) {
  GLuint texture;
  glCreateTextures(GL_TEXTURE_2D, 1, &texture);
  glTextureStorage2D(texture, 1, internal, WIDTH, HEIGHT);
  glClearTexImage(texture, 0, format, GL_FLOAT, texel);
  return texture;
}

/* The game's own wall is an eighth of the softness behind the sprite, and the picture that it gives is red. */
static void check_textures(DpsRenderer renderer, DpsScene scene, DpsView view) {
  static Picture picture;
  float z = -9.875f, depth = (1 + (view.projection[10] * z + view.projection[14]) / -z) / 2;
  GLuint textures[] = {new_texture(GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, &depth), new_texture(GL_RGBA8, GL_RGBA, (float[]){1, 0, 0, 1})};
  check(dps_gl_use_textures(renderer, textures[1], 0));
  assert(dps_gl_draw(renderer, scene, &view, 0) == DPS_INVALID_ARGUMENT);
  check(dps_gl_use_textures(renderer, textures[0], 0));
  draw(renderer, scene, view, 0, false, &picture);
  assert(abs(picture.pixels[HEIGHT / 2][WIDTH / 2 - 90][0] - 32) <= 4);
  check(dps_gl_use_textures(renderer, 0, textures[1]));
  draw(renderer, scene, view, 0, false, &picture);
  assert(picture.pixels[HEIGHT / 2][WIDTH / 2 + 110][0] == 255);
  glDeleteTextures(2, textures);
  assert(dps_gl_draw(renderer, scene, &view, 0) == DPS_INVALID_ARGUMENT);
  check(dps_gl_use_textures(renderer, 0, 0));
}

/* It uses the clear colour that `clear_to_stripes` has left, and leaves its own state behind. */
static void paint_green(void *calls, size_t marker) {
  *(size_t *)calls += 1 + marker;
  glEnable(GL_SCISSOR_TEST);
  glScissor(0, HEIGHT / 2, WIDTH / 2, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glScissor(0, 0, 1, 1);
}

static void check_markers(DpsRenderer renderer, DpsScene scene, DpsView view) {
  static Picture picture;
  size_t calls = 0;
  check(dps_gl_use_drawer(renderer, paint_green, &calls));
  for (int is_in_front = 0; is_in_front < 2; is_in_front++) {
    check(dps_use_markers(scene, &(DpsMarker){{0, 0, is_in_front ? 1 : 0.1f}, 0}, 1));
    draw(renderer, scene, view, 0, false, &picture);
    const GLubyte *pixel = picture.pixels[HEIGHT / 2][WIDTH / 2 - 90];
    assert(pixel[1] == 255 && abs(pixel[0] - (is_in_front ? 0 : 64)) <= 4);
  }
  assert(calls == 2);
}

int main(int argc, char **argv) {
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 4);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 5);
  need(SDL_GL_CreateContext(need(SDL_CreateWindow("dps", 0, 0, WIDTH, HEIGHT, SDL_WINDOW_OPENGL))));
  DpsScene scene;
  DpsRenderer renderer;
  DpsStage stage;
  check(dps_scene_new(0, 0, 0, &scene));
  DpsEffect effect = start(scene, argc, argv);
  check(dps_tick(scene));
  check(dps_get_stage(scene, effect, WIDTH, HEIGHT, &stage));
  check(dps_gl_new(SDL_GL_GetProcAddress, &renderer));
  for (int kind = 0; kind < 4; kind++) {
    static Picture picture;
    draw(renderer, scene, stage.view, kind % 2 * 4, kind >= 2, &picture);
    check_picture(&picture);
  }
  check_textures(renderer, scene, stage.view);
  check_markers(renderer, scene, stage.view);
  return !update(scene, effect);
}
