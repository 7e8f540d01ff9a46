target_sources(weft_core PRIVATE
  algorithm.cpp checked_reduction.cpp compact.cpp fusion.cpp reduce.cpp scan.cpp sequence.cpp
  sort.cpp spans.cpp view.cpp)
