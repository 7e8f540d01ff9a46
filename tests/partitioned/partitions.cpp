#include <numeric>

#include "partitioned/ranks.hpp"

namespace weft::test {

TEST_CASE("ranks combine numbers") {
  on_ranks({1, 2, 5}, [](const Communicator& ranks) {
    const int n = ranks.size();
    CHECK(ranks.sum(ranks.rank() + 1) == n * (n + 1) / 2);
    CHECK(ranks.minimum(ranks.rank() - 3) == -3);
    CHECK(ranks.maximum(ranks.rank()) == n - 1);
    for (int failed = 0; failed < n; ++failed) {
      const double own = ranks.rank() == failed ? NAN : 1e-12;
      CHECK(std::isnan(ranks.minimum(own)));
      CHECK(std::isnan(ranks.maximum(own)));
    }
    const Traffic before = ranks.traffic();
    Vector both{1, 0.5};
    ranks.sum(both);
    CHECK(both == Vector{1.0 * n, 0.5 * n});
    CHECK(ranks.traffic().reductions - before.reductions == (n > 1));
  });
}

TEST_CASE("uniform blocks are even, whole and in order") {
  on_ranks({1, 3, 8}, [](const Communicator& ranks) {
    const auto partition = Partition::uniform(ranks, 21, 3);
    const int share = 7 / ranks.size() + (ranks.rank() < 7 % ranks.size());
    const int before = 7 / ranks.size() * ranks.rank() + std::min(ranks.rank(), 7 % ranks.size());
    CHECK(partition.global_size() == 21);
    CHECK(partition.owned_size() == 3 * share);
    for (int global = 0; global < 21; ++global) {
      const int local = global - 3 * before;
      const bool is_owned = local >= 0 && local < 3 * share;
      CHECK(partition.local_index(global) == (is_owned ? local : -1));
      if (is_owned) CHECK(partition.global_index(local) == global);
    }
  });
}

TEST_CASE("global indices go past 32 bits") {
  on_ranks({4}, [](const Communicator& ranks) {
    // The partition itself takes no memory for what a rank owns.
    constexpr std::int64_t share = 2'000'000'000;
    const std::int64_t size = share * ranks.size();
    const std::int64_t next = (share * (ranks.rank() + 1) + 5) % size;
    const auto partition = Partition::from_count(ranks, share).with_ghosts({next});
    CHECK(partition.global_size() == size);
    CHECK(partition.global_index(share - 1) == share * (ranks.rank() + 1) - 1);
    CHECK(partition.local_index(next) == share);
    CHECK(partition.global_index(share) == next);
    CHECK_CONTAINS(error_of([&] { Partition::uniform(ranks, 2 * size); }), "use more ranks");
  });
}

TEST_CASE("a wrong partition is refused on all ranks, with its cause") {
  on_ranks({3}, [](const Communicator& ranks) {
    const std::int64_t rank = ranks.rank();
    const auto owning = [&](Indices on_rank_1) {
      return error_of([&] { Partition::from_owned(ranks, rank == 1 ? on_rank_1 : Indices{rank}); });
    };
    CHECK_CONTAINS(owning({0}), "the index 0 is owned by both rank 0 and rank 1");
    CHECK_CONTAINS(owning({1, 1}), "rank 1: from_owned: the index 1 is listed twice");
    CHECK_CONTAINS(owning({99}), "rank 1: from_owned: the index 99 is outside");
    CHECK_CONTAINS(error_of([&] { Partition::uniform(ranks, 10 + rank); }), "different sizes");
    CHECK_CONTAINS(error_of([&] { Partition::from_count(ranks, rank == 1 ? -1 : 4); }),
                   "rank 1: from_count: the count is negative");
    CHECK(error_of([&] { Partition::uniform(ranks, 10, 3); }) ==
          "uniform: there cannot be 10 indices in blocks of 3");
    const auto partition = Partition::from_count(ranks, 1);
    const auto with = [&](Indices on_rank_1) {
      return error_of([&] { return partition.with_ghosts(rank == 1 ? on_rank_1 : Indices()); });
    };
    CHECK_CONTAINS(with({1}), "rank 1: with_ghosts: this rank owns 1");
    CHECK_CONTAINS(with({0, 0}), "listed twice");
    CHECK_CONTAINS(with({-1}), "the ghost -1 is outside");
  });
}

TEST_CASE("METIS cuts a shuffled grid about as well as planes cut the plain one") {
  if (!Partition::has_metis()) {
    CHECK_CONTAINS(error_of([] { Partition::metis(Communicator(), Csr<double>()); }),
                   "without METIS");
    return;
  }
  Problem<> grid = laplacian(2, 40);
  for (auto* list : {&grid.rows, &grid.cols}) {
    for (int& index : *list) index = index * 577 % grid.n;
  }
  on_ranks({1, 2, 4}, [&](const Communicator& ranks) {
    const auto whole = ranks.rank() == 0 ? grid.matrix() : Csr<double>();
    const auto partition = Partition::metis(ranks, whole);
    const auto a = PartitionedMatrix<double>::distribute(partition, whole);
    CHECK(a.global_nnz() == std::ssize(grid.values));
    const double cut =
        static_cast<double>(a.global_nnz()) - ranks.sum(static_cast<double>(a.own_block().nnz()));
    CHECK(cut <= 1.5 * 2 * 40 * (ranks.size() - 1));
    CHECK(static_cast<double>(partition.owned_size()) <= 1.1 * grid.n / ranks.size());

    const auto in_pairs = Partition::metis(ranks, whole, 2);
    for (std::int64_t k = 0; k < in_pairs.owned_size(); ++k) {
      CHECK(in_pairs.global_index(k) % 2 == k % 2);
    }
    for (const int side : {0, 1, 3}) {
      CHECK(Partition::metis(ranks, laplacian(1, side).matrix()).global_size() == side);
    }
  });
}

namespace {

/// Rank r keeps every (r + 2)th index that it does not own, from the last.
bool is_ghost_of(int rank, std::int64_t index) { return index % (rank + 2) == 0; }

Partition with_test_ghosts(const Partition& owners) {
  Indices ghosts;
  for (std::int64_t index = owners.global_size() - 1; index >= 0; --index) {
    if (is_ghost_of(owners.communicator().rank(), index) && owners.local_index(index) < 0) {
      ghosts.push_back(index);
    }
  }
  return owners.with_ghosts(ghosts);
}

}  // namespace

TEST_CASE("ghosts take their owners' values, and add into them" * doctest::test_suite("device")) {
  on_ranks({1, 4}, [](const Communicator& ranks) {
    constexpr int size = 61;
    for (const Partition& owners : {Partition::uniform(ranks, size), scattered(ranks, size)}) {
      const Partition partition = with_test_ghosts(owners);
      const std::int64_t local_size = partition.owned_size() + partition.ghost_size();
      Vector whole(size);
      std::iota(whole.begin(), whole.end(), 100);
      PartitionedVector<double> x(partition);
      x.distribute(ranks.rank() == 0 ? whole : Vector());

      // Two at once, finished in the other order, and changed in between.
      PartitionedVector<std::array<int, 3>> triples(partition);
      std::vector<std::array<int, 3>> own(partition.owned_size());
      for (int k = 0; k < std::ssize(own); ++k) {
        own[k] = {static_cast<int>(partition.global_index(k)), -1, 7};
      }
      copy(own, triples.owned());
      auto changed = x.clone();
      changed.start_update();
      triples.start_update();
      fill(changed.owned(), -1.0);
      triples.finish_update();
      changed.finish_update();
      x.update_ghosts();
      const auto found = to_host(x.local());
      const auto found_triples = to_host(triples.local());
      for (std::int64_t k = 0; k < local_size; ++k) {
        CHECK(found[k] == whole[partition.global_index(k)]);
        CHECK(found_triples[k] == std::array{static_cast<int>(partition.global_index(k)), -1, 7});
      }
      CHECK(to_host(changed.ghosts()) == to_host(x.ghosts()));
      CHECK(dot(x, x) == std::inner_product(whole.begin(), whole.end(), whole.begin(), 0.0));

      x.add_ghosts_to_owners();
      CHECK(to_host(x.ghosts()) == Vector(partition.ghost_size()));
      const auto sums = to_host(x.owned());
      for (std::int64_t k = 0; k < partition.owned_size(); ++k) {
        const std::int64_t index = partition.global_index(k);
        int copies = 1;
        for (int other = 0; other < ranks.size(); ++other) {
          copies += other != ranks.rank() && is_ghost_of(other, index);
        }
        CHECK(sums[k] == copies * whole[index]);
      }
      x.distribute(whole);
      CHECK(x.collect() == (ranks.rank() == 0 ? whole : Vector()));
    }
  });
}

}  // namespace weft::test
