/* dps draws into SDL's OpenGL context:  cc opengl.c $(pkg-config --cflags --libs dps sdl2 gl) */

#include "example.h"
#include <SDL_opengl.h>

static void save(const char *path) {
  SDL_Surface *picture = need(SDL_CreateRGBSurfaceWithFormat(0, WIDTH, HEIGHT, 24, SDL_PIXELFORMAT_RGB24));
  for (int y = 0; y < HEIGHT; y++)
    glReadPixels(0, HEIGHT - 1 - y, WIDTH, 1, GL_RGB, GL_UNSIGNED_BYTE, (char *)picture->pixels + y * picture->pitch);
  if (SDL_SaveBMP(picture, path) != 0) need(NULL);
  SDL_FreeSurface(picture);
}

int main(int argc, char **argv) {
  if (SDL_Init(SDL_INIT_VIDEO) != 0) need(NULL);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
  SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
  SDL_Window *window = need(SDL_CreateWindow("dps", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, WIDTH, HEIGHT, SDL_WINDOW_OPENGL));
  SDL_GLContext context = need(SDL_GL_CreateContext(window));
  SDL_GL_SetSwapInterval(1);

  DpsScene scene;
  DpsRenderer renderer;
  check(dps_scene_new(0, 0, 0, &scene));
  check(dps_gl_new(SDL_GL_GetProcAddress, &renderer));
  DpsEffect effect = start(scene, argc, argv);

  do {
    /* A game has its own camera, draws its own world first, and passes no flag. */
    DpsStage stage;
    check(dps_get_stage(scene, effect, WIDTH, HEIGHT, &stage));
    check(dps_gl_draw(renderer, scene, &stage.view, DPS_GL_FINISHED));
    if (argc > 2) save(argv[2]);
    SDL_GL_SwapWindow(window);
  } while (argc <= 2 && update(scene, effect));

  check(dps_gl_free(renderer));
  check(dps_scene_free(scene));
  SDL_GL_DeleteContext(context);
  SDL_DestroyWindow(window);
  SDL_Quit();
  return 0;
}
