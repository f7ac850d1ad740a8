/* Drawing into a game's own framebuffer, amid state that would spoil it, which is then as it was. */

#define GL_GLEXT_PROTOTYPES
#include "../examples/example.h"
#include <SDL_opengl.h>
#include <assert.h>
#include <string.h>

static const GLenum NAMES[] = {
  GL_BLEND, GL_BLEND_SRC_RGB, GL_BLEND_EQUATION_RGB, GL_CULL_FACE, GL_SCISSOR_TEST, GL_SCISSOR_BOX, GL_STENCIL_TEST, GL_DEPTH_TEST, GL_DEPTH_FUNC,
  GL_DEPTH_WRITEMASK, GL_COLOR_WRITEMASK, GL_POLYGON_MODE, GL_VIEWPORT, GL_CURRENT_PROGRAM, GL_VERTEX_ARRAY_BINDING, GL_ARRAY_BUFFER_BINDING,
  GL_ELEMENT_ARRAY_BUFFER_BINDING, GL_PIXEL_UNPACK_BUFFER_BINDING, GL_UNPACK_ROW_LENGTH, GL_UNPACK_ALIGNMENT, GL_ACTIVE_TEXTURE, GL_TEXTURE_BINDING_2D,
  GL_SAMPLER_BINDING, GL_DRAW_FRAMEBUFFER_BINDING, GL_READ_FRAMEBUFFER_BINDING, GL_DRAW_BUFFER0, GL_READ_BUFFER, GL_COLOR_CLEAR_VALUE, GL_PROGRAM_POINT_SIZE};
typedef struct { GLint values[SDL_arraysize(NAMES)][4]; } State;

static State state(void) {
  State now = {0};
  for (size_t index = 0; index < SDL_arraysize(NAMES); index++) glGetIntegerv(NAMES[index], now.values[index]);
  return now;
}

#define KEEPS_STATE(call) do { State before = state(); check(call); State after = state(); assert(!memcmp(&before, &after, sizeof after)); } while (0)

int main(int argc, char **argv) {
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
  need(SDL_GL_CreateContext(need(SDL_CreateWindow("dps", 0, 0, 16, 16, SDL_WINDOW_OPENGL))));
  GLuint framebuffers[2], renderbuffers[2], array, buffer, texture;
  glGenFramebuffers(2, framebuffers);
  glGenRenderbuffers(2, renderbuffers);
  for (int index = 0; index < 2; index++) {
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffers[index]);
    glRenderbufferStorage(GL_RENDERBUFFER, index ? GL_DEPTH_COMPONENT24 : GL_RGBA8, WIDTH + 20, HEIGHT + 10);
  }
  for (int index = 0; index < 4; index++) {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[index / 2]);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, index % 2 ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffers[index % 2]);
  }
  glGenVertexArrays(1, &array), glBindVertexArray(array);
  glGenBuffers(1, &buffer), glBindBuffer(GL_ARRAY_BUFFER, buffer), glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffer), glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
  glGenTextures(1, &texture), glActiveTexture(GL_TEXTURE1), glBindTexture(GL_TEXTURE_2D, texture);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 7), glPolygonMode(GL_FRONT_AND_BACK, GL_LINE), glDepthFunc(GL_NEVER), glBlendEquation(GL_MIN);
  glEnable(GL_CULL_FACE), glCullFace(GL_FRONT_AND_BACK), glScissor(1, 1, 1, 1), glViewport(20, 10, WIDTH, HEIGHT);

  DpsScene scene;
  DpsRenderer renderer;
  DpsStage stage;
  check(dps_scene_new(0, 0, 0, &scene));
  DpsEffect effect = start(scene, argc, argv);
  check(dps_get_stage(scene, effect, WIDTH, HEIGHT, &stage));
  KEEPS_STATE(dps_gl_new(SDL_GL_GetProcAddress, &renderer));
  for (int frame = 0; frame < 4; frame++) {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[frame % 2]);
    glDisable(GL_SCISSOR_TEST), glColorMask(1, 1, 1, 1);
    glClearColor(stage.background.x, stage.background.y, stage.background.z, 1), glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_SCISSOR_TEST), glColorMask(0, 1, 0, 0);
    KEEPS_STATE(dps_gl_draw(renderer, scene, &stage.view, frame == 1 ? DPS_GL_FINISHED : 0));
  }
  KEEPS_STATE(dps_gl_free(renderer));
  assert(glGetError() == GL_NO_ERROR);

  SDL_Surface *picture = need(SDL_CreateRGBSurfaceWithFormat(0, WIDTH, HEIGHT, 24, SDL_PIXELFORMAT_RGB24));
  for (int y = 0; y < HEIGHT; y++) glReadPixels(20, HEIGHT + 9 - y, WIDTH, 1, GL_RGB, GL_UNSIGNED_BYTE, (char *)picture->pixels + y * picture->pitch);
  return SDL_SaveBMP(picture, argv[2]) != 0 || !update(scene, effect);
}
