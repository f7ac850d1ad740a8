// effekseer FILE INSTANCES TICKS: prints the mean seconds that Effekseer takes to update and draw.
// Its renderers are the empty ones, so it makes no vertices. Build it with -O2 -DNDEBUG, together
// with the sources in Effekseer's Dev/Cpp/Effekseer.

#include <Effekseer.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

int main(int count, char** arguments) {
  using namespace Effekseer;
  if (count != 4) return 2;
  std::ifstream file(arguments[1], std::ios::binary);
  std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
  int instances = std::atoi(arguments[2]);
  int ticks = std::atoi(arguments[3]);

  auto manager = Manager::Create(1000000);
  manager->SetSpriteRenderer(MakeRefPtr<SpriteRenderer>());
  manager->SetRibbonRenderer(MakeRefPtr<RibbonRenderer>());
  manager->SetRingRenderer(MakeRefPtr<RingRenderer>());
  manager->SetTrackRenderer(MakeRefPtr<TrackRenderer>());
  manager->SetModelRenderer(MakeRefPtr<ModelRenderer>());
  auto effect = Effect::Create(manager, bytes.data(), bytes.size());
  for (int index = 0; index < instances; index++) manager->Play(effect, index, 0, 0);

  auto start = std::chrono::steady_clock::now();
  for (int tick = 0; tick < ticks; tick++) {
    manager->Update(1);
    manager->Draw();
  }
  std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::cout << taken.count() / ticks << std::endl;
}
