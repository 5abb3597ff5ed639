add<<<(n + threads - 1) / threads, threads>>>(a, b, c, n);
