// Each mini-app as a CUDA programmer writes it. The benchmark compiles this text when it runs, so
// it includes nothing.

#define KERNEL extern "C" __global__ void
#define IN(T) const T* __restrict__
#define OUT(T) T* __restrict__

__device__ int own_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int own_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

template <class T>
__device__ T normal_distribution(T d) {
  const T k = 1 / (1 + T(0.2316419) * fabs(d));
  const T series =
      k * (T(0.31938153) + k * (T(-0.356563782) +
                                k * (T(1.781477937) + k * (T(-1.821255978) + k * T(1.330274429)))));
  const T tail = T(0.3989422804014327) * exp(T(-0.5) * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

#define PRICE_OPTIONS(name, T)                                                                 \
  KERNEL name(int n, IN(T) spot, IN(T) strike, IN(T) years, T rate, T volatility, OUT(T) call, \
              OUT(T) put) {                                                                    \
    const int i = own_x();                                                                     \
    if (i >= n) return;                                                                        \
    const T s = spot[i], t = years[i], spread = volatility * sqrt(t);                          \
    const T d = (log(s / strike[i]) + (rate + volatility * volatility / 2) * t) / spread;      \
    const T first = normal_distribution(d), second = normal_distribution(d - spread);          \
    const T discounted = strike[i] * exp(-rate * t);                                           \
    call[i] = s * first - discounted * second;                                                 \
    put[i] = discounted * (1 - second) - s * (1 - first);                                      \
  }
PRICE_OPTIONS(price_floats, float)
PRICE_OPTIONS(price_doubles, double)

struct Atom {
  float x, y, z, radius, hydrophobicity, charge;
  int type;
};

KERNEL dock(int n, IN(float) pose, int ligand_atoms, IN(Atom) ligand, int protein_atoms,
            IN(Atom) protein, OUT(float) energy) {
  const int i = own_x();
  if (i >= n) return;
  const float sine = sinf(pose[i]), cosine = cosf(pose[i]);
  float sum = 0;
  for (int l = 0; l < ligand_atoms; ++l) {
    const Atom a = ligand[l];
    const float x = cosine * a.x - sine * a.y + pose[n + i];
    const float y = sine * a.x + cosine * a.y + pose[2 * n + i], z = a.z + pose[3 * n + i];
    for (int p = 0; p < protein_atoms; ++p) {
      const Atom b = protein[p];
      const float radii = a.radius + b.radius, reach = a.type == b.type ? 4.F : 2.F;
      const float dx = x - b.x, dy = y - b.y, dz = z - b.z;
      const float distance = sqrtf(dx * dx + dy * dy + dz * dz), gap = distance - radii;
      if (gap < 0) sum += 76 * (1 - distance / radii);
      if (gap < reach) sum += 45 * a.charge * b.charge * (gap < 0 ? 1 : 1 - gap / reach);
      if (gap < 5) sum += (a.hydrophobicity + b.hydrophobicity) * (gap < 0 ? 1 : 1 - gap * 0.2F);
    }
  }
  energy[i] = sum / 2;
}

KERNEL attract(int n, IN(float) bodies, float softening, OUT(float) pull) {
  const int i = own_x();
  if (i >= n) return;
  const float x = bodies[i], y = bodies[n + i], z = bodies[2 * n + i];
  float ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; ++j) {
    const float dx = bodies[j] - x, dy = bodies[n + j] - y, dz = bodies[2 * n + j] - z;
    const float squared = dx * dx + dy * dy + dz * dz + softening;
    const float scale = bodies[3 * n + j] / (squared * sqrtf(squared));
    ax += scale * dx, ay += scale * dy, az += scale * dz;
  }
  pull[i] = ax, pull[n + i] = ay, pull[2 * n + i] = az;
}

KERNEL repel(int n, IN(double) at, IN(int) counts, int room, IN(int) lists, double cutoff_squared,
             OUT(double) force) {
  const int i = own_x();
  if (i >= n) return;
  const double x = at[3 * i], y = at[3 * i + 1], z = at[3 * i + 2];
  double fx = 0, fy = 0, fz = 0;
  for (int k = 0; k < counts[i]; ++k) {
    const int j = 3 * lists[i * room + k];
    const double dx = x - at[j], dy = y - at[j + 1], dz = z - at[j + 2];
    const double squared = dx * dx + dy * dy + dz * dz;
    if (squared >= cutoff_squared) continue;
    const double r2 = 1 / squared, r6 = r2 * r2 * r2, scale = 48 * r6 * (r6 - 0.5) * r2;
    fx += scale * dx, fy += scale * dy, fz += scale * dz;
  }
  force[3 * i] = fx, force[3 * i + 1] = fy, force[3 * i + 2] = fz;
}

__device__ double draw(unsigned long long& state) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (static_cast<int>(state >> 33) + 0.5) * 0x1p-31;
}

KERNEL transport(int n, double width, double absorbed_share, OUT(double) depth) {
  const int i = own_x();
  if (i >= n) return;
  unsigned long long state = (i + 1ULL) * 0x9e3779b97f4a7c15ULL;
  double x = 0;
  for (double cosine = 1;; cosine = 2 * draw(state) - 1) {
    x -= cosine * log(draw(state));
    if (x < 0 || x > width || draw(state) < absorbed_share) break;
  }
  depth[i] = x;
}

KERNEL escape_times(int n, double step, int longest, OUT(int) times) {
  const int column = own_x(), row = own_y();
  if (row >= n || column >= n) return;
  const double cx = step * column - 2, cy = step * row - 1.25;
  double x = 0, y = 0;
  int time = 0;
  for (; time < longest && x * x + y * y < 4; ++time) {
    const double next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  times[row * n + column] = time;
}

KERNEL stream_and_collide(int n, double omega, IN(int) solid, IN(double) f, OUT(double) next) {
  const int x = own_x() + 1, y = own_y() + 1;
  if (x >= n - 1 || y >= n - 1) return;
  constexpr int cx[] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  constexpr int opposite[] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
  double in[9], density = 0, ux = 0, uy = 0;
#pragma unroll
  for (int q = 0; q < 9; ++q) {
    in[q] = f[(q * n + y - cy[q]) * n + x - cx[q]];
    density += in[q], ux += cx[q] * in[q], uy += cy[q] * in[q];
  }
  ux /= density, uy /= density;
  const bool is_wall = solid[y * n + x] != 0;
#pragma unroll
  for (int q = 0; q < 9; ++q) {
    const double along = 3 * (cx[q] * ux + cy[q] * uy);
    const double weight = q == 0 ? 4. / 9 : q < 5 ? 1. / 9 : 1. / 36;
    const double expansion = 1 + along + 0.5 * along * along - 1.5 * (ux * ux + uy * uy);
    next[(q * n + y) * n + x] =
        is_wall ? in[opposite[q]] : in[q] + omega * (weight * density * expansion - in[q]);
  }
}

struct Water {
  double h, across, along;
};

// The value at the face of cell v that looks along s.
__device__ double at_face(const double* v, int s) {
  const double a = v[0] - v[-s], b = v[s] - v[0];
  return v[0] + 0.5 * (fmax(0., fmin(a, b)) + fmin(0., fmax(a, b)));
}

__device__ Water face(const double* h, const double* across, const double* along, int s, double g) {
  const Water l{at_face(h, s), at_face(across, s), at_face(along, s)};
  const Water r{at_face(h + s, -s), at_face(across + s, -s), at_face(along + s, -s)};
  const double ul = l.across / l.h, ur = r.across / r.h;
  const double speed = fmax(fabs(ul) + sqrt(g * l.h), fabs(ur) + sqrt(g * r.h));
  return {0.5 * (l.across + r.across - speed * (r.h - l.h)),
          0.5 * (l.across * ul + r.across * ur + 0.5 * g * (l.h * l.h + r.h * r.h) -
                 speed * (r.across - l.across)),
          0.5 * (l.along * ul + r.along * ur - speed * (r.along - l.along))};
}

KERNEL shallow_water(int n, double rate, double g, IN(double) q, OUT(double) next) {
  const int x = own_x() + 2, y = own_y() + 2, i = y * n + x;
  if (x >= n - 2 || y >= n - 2) return;
  const double *h = q + i, *u = h + n * n, *v = u + n * n;
  const Water east = face(h, u, v, 1, g), west = face(h - 1, u - 1, v - 1, 1, g);
  const Water north = face(h, v, u, n, g), south = face(h - n, v - n, u - n, n, g);
  next[i] = *h - rate * (east.h - west.h + north.h - south.h);
  next[n * n + i] = *u - rate * (east.across - west.across + north.along - south.along);
  next[2 * n * n + i] = *v - rate * (east.along - west.along + north.across - south.across);
}

KERNEL invert(int n, IN(double) all, OUT(double) inverses) {
  if (own_x() >= n) return;
  const double* a = all + 9 * own_x();
  double adjugate[9];
#pragma unroll
  for (int k = 0; k < 9; ++k) {
    const int r = (k + 1) % 3 * 3, s = (k + 2) % 3 * 3, c = (k / 3 + 1) % 3, d = (k / 3 + 2) % 3;
    adjugate[k] = a[r + c] * a[s + d] - a[r + d] * a[s + c];
  }
  const double scale = 1 / (a[0] * adjugate[0] + a[1] * adjugate[3] + a[2] * adjugate[6]);
#pragma unroll
  for (int k = 0; k < 9; ++k) inverses[9 * own_x() + k] = scale * adjugate[k];
}

KERNEL spectral_laplacian(IN(double) derivative, IN(double) metric, IN(double) u, OUT(double) w) {
  constexpr int n = 8, points = n * n * n;
  __shared__ double own[points], ur[points], us[points], ut[points], d[n * n];
  const int p = threadIdx.x, i = p % n, j = p / n % n, k = p / n / n, first = blockIdx.x * points;
  own[p] = u[first + p];
  if (k == 0) d[p] = derivative[p];
  __syncthreads();
  double r = 0, s = 0, t = 0;
  for (int l = 0; l < n; ++l) {
    r += d[i * n + l] * own[(k * n + j) * n + l];
    s += d[j * n + l] * own[(k * n + l) * n + i];
    t += d[k * n + l] * own[(l * n + j) * n + i];
  }
  metric += 3 * first + p;
  ur[p] = metric[0] * r, us[p] = metric[points] * s, ut[p] = metric[2 * points] * t;
  __syncthreads();
  double sum = 0;
  for (int l = 0; l < n; ++l) {
    sum += d[l * n + i] * ur[(k * n + j) * n + l] + d[l * n + j] * us[(k * n + l) * n + i] +
           d[l * n + k] * ut[(l * n + j) * n + i];
  }
  w[first + p] = sum;
}

KERNEL multiply_naively(int n, IN(float) a, IN(float) b, OUT(float) c) {
  const int i = own_y(), j = own_x();
  if (i >= n || j >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
  c[i * n + j] = sum;
}

KERNEL multiply_in_tiles(int n, IN(float) a, IN(float) b, OUT(float) c) {
  constexpr int tile = 16;
  __shared__ float left[tile][tile], right[tile][tile];
  const int i = own_y(), j = own_x();
  float sum = 0;
  for (int first = 0; first < n; first += tile) {
    left[threadIdx.y][threadIdx.x] = a[i * n + first + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(first + threadIdx.y) * n + j];
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[i * n + j] = sum;
}
